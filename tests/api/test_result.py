"""What a result holds, writes and shows."""

import copy
import pickle
import uuid
from html.parser import HTMLParser

import pandas as pd
import pytest

import misslens
from misslens.cli.main import main
from tests.api.frames import ROLES, counts_of, errors_in, payments
from tests.reports.scenes import read_csv

FRAME = payments()
IDS = {
    "int": FRAME.id,
    "nullable": FRAME.id.astype("Int32"),
    "float": FRAME.id.astype(float),
    "padded": FRAME.id.map("{:07}".format),
    "category": FRAME.id.astype("category"),
    "time": FRAME.paid.dt.tz_localize("Asia/Tokyo"),
    "nanoseconds": FRAME.paid.dt.as_unit("ns") + pd.Timedelta(7, "ns"),
    "uuid": FRAME.id.map(lambda number: uuid.UUID(int=number)),
}


@pytest.mark.parametrize("kind", IDS)
def test_cases_merge_with_their_frame(kind):
    frame = FRAME.assign(id=IDS[kind])
    cases = misslens.evaluate(frame, **ROLES, id="id", with_cases=True).tables["cases"]
    merged = frame.merge(cases, on="id", suffixes=("", "_case"))
    assert list(merged.id) == list(errors_in(frame).id)
    assert cases.id.dtype == frame.id.dtype
    for name in ("score", "channel", "paid"):
        assert merged[f"{name}_case"].equals(merged[name])


def test_a_compound_id_merges_by_its_parts():
    frame = FRAME.assign(user=FRAME.id // 10, day=FRAME.id % 10).drop(columns="id")
    cases = misslens.evaluate(frame, **ROLES, id=["user", "day"]).tables["cases"]
    assert len(frame.merge(cases, on=["user", "day"])) == len(errors_in(frame))


def test_no_errors_still_merge():
    result = misslens.evaluate(FRAME.assign(score=FRAME.label * 0.9), **ROLES)
    assert FRAME.merge(result.tables["cases"], on="id").empty


def test_a_label_without_a_score_keeps_the_type_of_its_id():
    scores = FRAME.drop(columns="label")[FRAME.id > 1030]
    cases = misslens.evaluate(scores, **ROLES, labels=FRAME[["id", "label"]], unscored="unflagged").cases
    expected = errors_in(FRAME.assign(score=FRAME.score.where(FRAME.id > 1030, 0)))
    assert sorted(cases.id) == list(expected.id)
    assert set(cases.index.dropna()) == set(expected.index[expected.id > 1030])


def test_cases_have_the_index_of_their_rows():
    cases = misslens.evaluate(label=FRAME.label, score=FRAME.score, threshold=0.5).cases
    assert set(cases.index) == set(errors_in(FRAME).index)


def test_a_text_file_gives_text_but_for_its_numbered_ids(tmp_path):
    path = tmp_path / "payments.csv"
    FRAME.assign(code=FRAME.id.map("{:06}".format)).to_csv(path, index=False)
    cases = misslens.evaluate(path, **ROLES).cases
    merged = pd.read_csv(path).merge(cases, on="id")
    assert len(merged) == len(errors_in(FRAME))
    assert set(cases.label) == {"0", "1"}
    assert cases.code.str.startswith("00").all()


def test_what_scripts_for_the_first_release_do_still_works():
    frame = FRAME.set_axis(pd.MultiIndex.from_product([["a"], FRAME.columns]), axis="columns")
    result = misslens.evaluate(frame, label=("a", "label"), score=("a", "score"), compare=("a", "amount"))
    assert result.counts == misslens.evaluate(FRAME, label="label", score="score").counts
    assert result.tables["summary"].set_index("figure").value["settings.compare"] == "('a', 'amount')"
    assert result.tables.get("cases") is None


def test_a_deep_copy_of_the_tables_has_its_own_frames():
    tables = misslens.evaluate(FRAME, **ROLES, slice="channel").tables
    summary = tables["summary"].copy()
    copied = copy.deepcopy(tables)
    del copied["summary"]["value"]
    assert tables["summary"].equals(summary)
    assert copied["slices"].equals(tables["slices"])
    assert len(copied["cases"]) == len(errors_in(FRAME))


def test_a_length_of_time_can_be_a_timedelta():
    paged = {**ROLES, "time": "paid", "incident_runs": True}
    assert (
        misslens.evaluate(FRAME, **paged, lead=pd.Timedelta("48h")).json
        == misslens.evaluate(FRAME, **paged, lead="2d").json
    )


def test_the_files_are_those_of_the_command(tmp_path):
    path = tmp_path / "payments.csv"
    FRAME.to_csv(path, index=False)
    main(["report", str(path), "--threshold=0.5", "--slice=channel", "--with-cases", "--csv", str(tmp_path / "cli")])
    result = misslens.evaluate(path, threshold=0.5, slice="channel")
    written = result.to_csv(tmp_path / "api", with_cases=True)
    assert {file.name: file.read_bytes() for file in written} == {
        file.name: file.read_bytes() for file in (tmp_path / "cli").iterdir()
    }

    FRAME.iloc[::-1].head(50).to_csv(path, index=False)
    with pytest.raises(misslens.Refusal, match="changed"):
        result.to_csv(tmp_path / "later")
    assert len(result.tables["slices"]) == 3


def test_a_report_shows_the_frames_as_they_were(tmp_path):
    frame = FRAME.drop(columns="label")
    result = misslens.evaluate(frame, **ROLES, labels=FRAME[["id", "label"]])
    frame.loc[:, "amount"] = 0.0
    result.to_csv(tmp_path, with_cases=True)
    amounts = [float(row["amount"]) for row in read_csv(tmp_path / "cases.csv")]
    assert sorted(amounts) == sorted(errors_in(FRAME).amount)


def test_a_pdf_is_written(tmp_path):
    path = misslens.evaluate(counts=(8, 92, 2, 9898)).to_pdf(tmp_path / "report.pdf", with_cases=True)
    assert path.read_bytes().startswith(b"%PDF")


def test_the_attributes_agree_with_pandas_and_the_json():
    earlier = FRAME.assign(score=(FRAME.score + 0.1).clip(upper=1))
    frame = FRAME.assign(v2=FRAME.label * 0.5 + FRAME.score / 2)
    require = ["recall>=0.1", "recall>=0.999"]
    result = misslens.evaluate(frame, **ROLES, id="id", compare="v2", against=earlier, require=require)
    newly_missed = FRAME[(FRAME.label == 1) & (earlier.score >= 0.5) & (FRAME.score < 0.5)]

    assert list(result.detectors) == ["v2", "score"]
    v2 = result.detectors["v2"]
    assert v2.counts.cells == counts_of(frame.label, frame.v2, v2.threshold)
    assert result.change.newly_missed == len(newly_missed) > 0
    assert set(result.json["change"]["newly_missed_ids"]) == set(newly_missed.id.astype(str))
    assert [requirement.met for requirement in result.requirements] == [True, False]
    assert result.requirements[0].value == result.metrics.recall.value
    assert not result.passes
    assert all(len(table.columns) for table in result.tables.values())
    assert pickle.loads(pickle.dumps(result.change)) == result.change

    plain = misslens.evaluate(counts=(1, 2, 3, 4))
    assert plain.held_out is plain.incidents is plain.change is None
    assert plain.detectors == {}
    assert plain.passes


class Page(HTMLParser):
    """The tags and texts of some HTML."""

    def __init__(self, markup):
        super().__init__()
        self.tags = set()
        self.texts = []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_the_display_has_the_counts_and_keeps_text_as_text():
    frame = FRAME.assign(label=FRAME.label.map({1: "<i>bad", 0: "good"})).rename(columns={"score": "<u>p"})
    result = misslens.evaluate(
        frame,
        label="label",
        positive="<i>bad",
        score="<u>p",
        threshold=0.5,
        cost_fn=9,
        cost_unit="<s>",
        conclusion="<hr>",
    )
    page = Page(result._repr_html_())
    assert page.tags.isdisjoint({"i", "u", "s", "hr"})
    assert "is <i>bad" in page.texts
    assert set(map(str, counts_of(FRAME.label, FRAME.score))) <= set(page.texts)
