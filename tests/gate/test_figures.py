"""Every number of the JSON can be required, and a requirement reads the same number as the report."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score
from statsmodels.stats.proportion import proportion_confint

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.gate.completion import completions
from misslens.analysis.gate.names import places_of
from misslens.core.row_work import row_work
from misslens.reports.content.words.required_figures import figure_in_words
from misslens.reports.writers.gate import completing_reader
from misslens.reports.writers.json.figure_lookup import instant_figure
from misslens.reports.writers.json.report import as_json
from misslens.settings.settings import Settings
from tests.analysis.test_classes import classified
from tests.reports.scenes import BASIC, INCIDENTS, open_report

BANDS = {"cost_review": 2, "review_capacity": "3/day", "auto_threshold": 0.9, "also_flag": "amount>290"}
SCENES = {
    "incidents": INCIDENTS | {"current": 0.9, "compare": "rival", "held_out_share": 0.3, "slice": "channel"},
    "policy": BASIC
    | BANDS
    | {"time": "time", "entity": "host", "cooldown": "4h", "cost_fn_column": "amount", "current": 0.7},
    "weights": BASIC | {"weight": "n", "weight_kind": "sampling", "cost_fn_column": "amount", "slice": "amount"},
    "search": {"score": "score", "label": "label", "query": "query", "top": 5, "compare": "rival"},
}


@pytest.mark.parametrize(
    ("figure", "words"),
    [
        ("held_out.incidents.recall.low", "Recall (lower end of the 95% interval) by incident on the held-out data"),
        ("slices.channel.web.fn", "Misses where “channel” is “web”"),
        ("slices.text has gift.yes.recall", "Recall where “text has gift”"),
        ("slices.amount>5.no.recall", "Recall where “amount>5” is “no”"),
        ("detectors.v2.cost", "Cost of “v2”"),
        ("retrieval.ndcg_at_top", "nDCG"),
        ("held_out.change.recall", None),
    ],
)
def test_a_figure_is_put_in_words_wholly_or_not_at_all(figure, words):
    assert figure_in_words(places_of(figure)[0].keys, Settings()) == words


def numbers_in(section, keys=()):
    """Lists are left out: they have files of their own."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from numbers_in(value, (*keys, key))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield (*keys, key), value


def check_every_number(source, **options):
    with open_report(source, **options) as report:
        printed = as_json(report.analysis, report.evaluation)
        reader = completing_reader(report.analysis, report.analysis.evaluation())
        numbers = dict(numbers_in(printed))
        unknown = [keys for keys in numbers if keys not in [place.keys for place in places_of(".".join(keys))]]
        assert sorted(map(".".join, unknown)) == [], "add the new figure to analysis/gate/catalog.py"
        for keys, number in numbers.items():
            assert reader.read(keys).value == pytest.approx(number, rel=1e-12), keys


@pytest.mark.parametrize("scene", SCENES)
def test_every_number_of_the_json_is_a_figure(data, scene):
    check_every_number(data, **SCENES[scene])


def test_so_is_every_number_of_a_change(data):
    check_every_number(data, **BASIC, against=data, slice="channel", cost_fn_column="amount")


def test_so_is_every_number_of_a_project_of_classes_and_of_a_typed_matrix(project):
    check_every_number(project)
    check_every_number(classified())
    check_every_number(None, counts=(5, 0, 3, 90), prevalence=0.01)


def test_the_names_in_the_summary_file_are_figures(data):
    summary = misslens.evaluate(data, **INCIDENTS, cost_fn=9).tables["summary"]
    numbers = {
        name: value
        for name, value in zip(summary.figure, summary.value, strict=True)
        if isinstance(value, int | float) and not isinstance(value, bool) and not name.startswith("settings.")
    }
    required = [f"{name}={value!r}" for name, value in numbers.items()]
    checked = misslens.evaluate(data, **INCIDENTS, cost_fn=9, require=required).json["requirements"]
    assert len(checked) > 50
    assert [entry for entry in checked if not entry["met"]] == []


AWKWARD_VALUES = ["v1.2", "a b", ">= 5", "x=y", "recall", "metrics", "", "ü.low"]


@pytest.fixture(scope="module")
def frame():
    generator = np.random.default_rng(4)
    label = generator.random(1200) < 0.3
    return pd.DataFrame(
        {
            "label": label.astype(int),
            "score": (generator.random(1200) + 0.4 * label).round(3),
            "app.version": generator.choice(AWKWARD_VALUES, 1200),
        }
    )


@pytest.mark.parametrize("slicing", [{}, {"slice": "app.version"}])
def test_a_slice_is_found_whatever_its_name(frame, slicing):
    expected = {}
    for value, rows in frame.groupby("app.version"):
        flagged = rows.score >= 0.7
        stem = f"slices.app.version.{value}"
        low, _ = proportion_confint((flagged & (rows.label == 1)).sum(), rows.label.sum(), method="wilson")
        expected[f"{stem}.recall>=0.7"] = recall_score(rows.label, flagged)
        expected[f"{stem}.recall.low >= 70%"] = low
        expected[f"{stem}.precision≥0.7"] = precision_score(rows.label, flagged)
    high = frame[frame.score > 0.55]
    expected["slices.score>0.55.yes.recall>=0.7"] = recall_score(high.label, high.score >= 0.7)
    result = misslens.evaluate(frame, score="score", label="label", threshold=0.7, require=list(expected), **slicing)
    checked = result.json["requirements"]
    assert {entry["requirement"]: entry["value"] for entry in checked} == pytest.approx(expected)
    assert [entry["met"] for entry in checked] == [value >= 0.7 for value in expected.values()]
    assert ("slices" in result.json) == bool(slicing)


def test_a_name_that_fits_two_slices_is_not_guessed():
    frame = pd.DataFrame({"label": [1, 1, 0], "score": [0.9, 0.1, 0.2], "a": ["b.c", "x", "x"], "a.b": ["x", "c", "x"]})
    required = ["slices.a.b.c.recall>=0", 'slices."a.b".c.recall>=0', 'slices.a."b.c".recall>=0']
    checked = misslens.evaluate(frame, score="score", label="label", require=required).json["requirements"]
    assert [entry["value"] for entry in checked] == [None, 0, 1]
    assert "double quotes" in checked[0]["reason"]


def test_the_common_figures_visit_no_row(data):
    names = ["recall.low", "fp", "cost", "roc_auc", "slices.channel.atm.recall", "held_out.f1", "incidents.recall"]
    names += ["current.precision", "detectors.rival.recall"]
    names += ["change.newly_missed", "held_out.roc_auc", "current.roc_auc", "detectors.rival.roc_auc"]
    options = SCENES["incidents"] | {"against": data, "also_flag": "amount>290"}
    with open_analysis(data, options) as analysis, row_work(allowed=False):
        evaluation = analysis.evaluation()
        for name in names:
            assert instant_figure(evaluation, places_of(name)[0].keys).value is not None


def test_completion_offers_what_the_result_has(frame):
    with open_report(frame, score="score", label="label") as report:
        keys_under = completing_reader(report.analysis, report.evaluation).keys_under
        first = completions((), keys_under)
        assert first[0] == "recall"
        assert {"fn", "cost", "slices."} <= set(first)
        assert not {"change.", "held_out.", "incidents."} & set(first)
        assert "recall.low" in completions(("recall",), keys_under)
        assert "slices.app.version.v1.2." in completions(("slices", "app", "version", "v1"), keys_under)
        in_slice = completions(("slices", "app", "version", "a b"), keys_under)
        assert "slices.app.version.a b.recall" in in_slice
        assert "slices.app.version.a b.roc_auc" not in in_slice
