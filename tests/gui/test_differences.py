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
