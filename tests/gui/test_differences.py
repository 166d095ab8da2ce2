"""How the case under review differs, as the threshold moves."""

from tests.gui.reviewer import search


def test_the_shares_follow_the_threshold(analyst, loans, page):
    differences = page.detail.differences
    search(analyst, page, "region=south and score<0.4")
    for threshold in (0.5, 0.55):
        analyst.change(threshold=threshold)
        analyst.settle()
        caught = loans[(loans.outcome == "bad") & (loans.score >= threshold)]
        negatives = loans[loans.outcome == "good"]
        shares = [f"{(group.region == 'south').mean():.0%}" for group in (caught, negatives)]
        assert analyst.rows(differences.table)[1] == ["region", "south", "", *shares]
        assert "region" in differences.shown_columns


def test_a_case_that_is_like_the_caught_says_so(analyst, tmp_path):
    rows = [f"{(row % 10) / 10},{int(row < 100)},{'ab'[row // 10 % 2]}" for row in range(200)]
    (tmp_path / "d.csv").write_text("\n".join(["score,label,kind", *rows]))
    analyst.open(tmp_path / "d.csv", score="score", label="label")
    differences = analyst.open_cases("fn").detail.differences
    analyst.settle()
    assert not differences.table.isVisible()
    assert differences.no_difference.isVisible()
    assert differences.no_difference.text() == "Its values are not unusual among the caught."
