"""Which columns and files are compared, which values belong to which, and making one of them the main detector."""

import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.choices.main_choice import make_main
from misslens.analysis.detector_options import options_to_add_column, options_to_end_comparison, options_to_remove
from misslens.analysis.plan import with_options
from misslens.analysis.runs.next_run import add_run
from misslens.core.errors import InputError, Question
from misslens.settings.current_policy import options_to_pin
from tests.detectors.scenes import COMPARED, COSTS, ROLES, figures, flags, reported, scored_cases

CASES = scored_cases()


@pytest.fixture
def files(tmp_path):
    """Each other file is in another order, and calls its column as the main file calls its own."""
    CASES.to_csv(tmp_path / "main.csv", index=False)
    for name in ("second", "coarse"):
        other = pd.DataFrame({"id": CASES.id, "first": CASES[name]}).sample(frac=1, random_state=0)
        other.to_csv(tmp_path / f"{name}.csv", index=False, sep=";", decimal=",")
    return tmp_path / "main.csv", [tmp_path / "second.csv", tmp_path / "coarse.csv"]


@pytest.mark.parametrize(
    ("compare", "names"),
    [
        (None, ["first in second.csv", "first in coarse.csv"]),
        ("first", ["first in second.csv", "first in coarse.csv"]),
        (["second", "first in coarse.csv"], ["second", "first in coarse.csv", "first in second.csv"]),
        ("first in the main file", ["first (compared)", "first in second.csv", "first in coarse.csv"]),
    ],
)
def test_columns_and_files_can_be_mixed(files, compare, names):
    data, others = files
    result = misslens.evaluate(data, **ROLES, **COSTS, compare=compare, compare_file=others, compare_threshold=0.5)
    assert list(result.json["detectors"]) == ["first", *names]
    assert reported(result.json["detectors"]["first in second.csv"]) == figures(CASES, flags(CASES, "second", 0.5))


def test_files_of_one_name_are_told_apart_by_their_folders(files, tmp_path):
    data, others = files
    for other in others:
        (tmp_path / other.stem).mkdir()
    moved = [other.rename(tmp_path / other.stem / "scores.csv") for other in others]
    result = misslens.evaluate(data, **ROLES, compare_file=moved, compare_threshold="coarse/scores.csv=7")
    assert result.json["detectors"]["first in coarse/scores.csv"]["threshold"] == 7
    assert result.json["detectors"]["first in second/scores.csv"]["threshold"] != 7


@pytest.mark.parametrize(
    ("given", "thresholds"),
    [(0.5, [0.5, 0.5]), ([1, "none"], [1, None]), ({"coarse": -1, "second": 2}, [2, -1]), (["1", "COARSE=0"], [1, 0])],
)
def test_values_go_by_name_by_order_or_to_all(given, thresholds):
    detectors = misslens.evaluate(CASES, **ROLES, **COMPARED, compare_threshold=given).json["detectors"]
    assert [detectors[name]["threshold"] for name in ("second", "coarse")] == thresholds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare_threshold": [1, 2, 3]}, "3 values for 2 compared detectors"),
        ({"compare_threshold": "corse=1"}, "“corse”, which is not among the compared"),
        ({"compare_threshold": "coarse=x"}, "must be a number"),
        ({"compare_direction": "first=low"}, "could be “first in second"),
        ({"compare": "third"}, "no column “third”"),
    ],
)
def test_a_value_that_fits_no_one_detector_is_refused(files, options, message):
    data, others = files
    with pytest.raises(InputError, match=message):
        misslens.evaluate(data, **ROLES, compare_file=others, **options)


@pytest.mark.parametrize("given", ["class=1", "sure=class=1"])
def test_a_column_of_predicted_classes_may_have_an_equals_sign_in_its_name(given):
    cases = CASES.assign(sure=0.9, **{"class=1": (CASES.second >= 0.5).astype(int)})
    options = {"compare": "sure", "compare_confidence_of": given, "compare_threshold": 0.5}
    detectors = misslens.evaluate(cases, **ROLES, **COSTS, **options).json["detectors"]
    assert reported(detectors["sure"]) == figures(CASES, flags(CASES, "second", 0.5))


def test_a_projects_values_leave_with_their_detectors(files, tmp_path):
    data, others = files
    options = ROLES | {"compare": ["second", "coarse", "first in coarse.csv"], "compare_file": others[1]}
    with open_analysis(data, options | {"compare_threshold": ["second=2", "coarse=0", "coarse.csv=1"]}) as analysis:
        analysis.saved_as(tmp_path / "p.misslens")
    detectors = misslens.evaluate(tmp_path / "p.misslens", compare="second", compare_file=None).json["detectors"]
    assert (list(detectors), detectors["second"]["threshold"]) == (["first", "second"], 2)
    detectors = misslens.evaluate(tmp_path / "p.misslens", compare_file=others[0]).json["detectors"]
    assert list(detectors) == ["first", "second", "coarse", "first in second.csv"]


def after(data, settings, choose):
    """The settings after a choice."""
    with open_analysis(data, settings) as analysis:
        return with_options(analysis.settings, choose(analysis.loaded, analysis.evaluation())).stated()


def making_main(name):
    return lambda loaded, evaluation: make_main(loaded, evaluation, name).options


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"choose": "cost"}, marks=pytest.mark.grid),
        {"threshold": 0.4, "compare_threshold": ["0.7", "-1"], "also_flag": "amount>37"},
        pytest.param({"choose": "f1", "weight": "copies", "strict": True}, marks=pytest.mark.grid),
        pytest.param({"choose": "cost", "held_out_share": 0.3}, marks=pytest.mark.grid),
    ],
)
def test_changing_places_changes_no_detectors_figures(files, options):
    data, others = files
    settings = ROLES | COSTS | options | {"compare_file": others, "compare_direction": "coarse=low"}
    before = {name: reported(one) for name, one in misslens.evaluate(data, **settings).json["detectors"].items()}
    for name in ("first in coarse.csv", "first in second.csv", "first"):
        settings = after(data, settings, making_main(name))
        result = misslens.evaluate(data, **settings).json
        assert reported(result) == before[name]
        assert {name: reported(one) for name, one in result["detectors"].items()} == before


def test_a_project_takes_a_compared_detector_as_its_score(files, tmp_path):
    data, others = files
    settings = after(data, ROLES | {"compare_file": others}, making_main("first in second.csv"))
    with open_analysis(data, settings) as analysis:
        analysis.saved_as(tmp_path / "p.misslens")
    for score in ("first", "first in coarse.csv"):
        detectors = misslens.evaluate(tmp_path / "p.misslens", score=score).json["detectors"]
        assert detectors[score]["main"] and not detectors["first in second.csv"]["main"]


def test_a_pinned_detector_from_a_file_outlasts_the_comparison(files):
    data, others = files
    settings = ROLES | COSTS | {"compare_file": others[0], "threshold": 0.5, "compare_threshold": 0.7}
    settings = after(data, settings, making_main("first in second.csv"))
    settings = after(data, settings, lambda _, evaluation: options_to_pin(evaluation.settings, 0.7))
    settings = after(data, settings, lambda _, evaluation: options_to_add_column(evaluation, "second"))
    settings = after(data, settings, making_main("first"))
    settings = after(data, settings, lambda _, evaluation: options_to_remove(evaluation, "first in second.csv"))
    assert list(misslens.evaluate(data, **settings).json["detectors"]) == ["first", "second"]
    settings = after(data, settings, lambda _, evaluation: options_to_end_comparison(evaluation))
    result = misslens.evaluate(data, **settings).json
    assert "detectors" not in result
    assert reported(result["current"]) == figures(CASES, flags(CASES, "second", 0.7))


@pytest.mark.parametrize("join", ["time", "row order", "labels file"])
def test_a_files_column_is_the_score_however_the_files_are_joined(tmp_path, join):
    cases = CASES.assign(time=pd.date_range("2025-01-01", periods=len(CASES), freq="h"))
    keys = {"time": ["label", "time"], "row order": ["label"], "labels file": ["id"]}
    main_columns = ["amount", "first", *keys[join]]
    cases[main_columns].to_csv(tmp_path / "main.csv", index=False)
    other = cases[["id", "time", "second"]]
    (other if join == "row order" else other[::-1]).to_csv(tmp_path / "other.csv", index=False)
    options = {"label": "label", "pair_by_row": join == "row order", "compare_file": tmp_path / "other.csv"}
    if join == "labels file":
        cases[["id", "label"]].to_csv(tmp_path / "labels.csv", index=False)
        options |= {"labels": tmp_path / "labels.csv", "id": "id"}
    result = misslens.evaluate(tmp_path / "main.csv", **options, **COSTS, score="second in other.csv", threshold=0.5)
    assert reported(result.json) == figures(CASES, flags(CASES, "second", 0.5))


def test_a_next_run_asks_where_the_main_detectors_scores_are_now(files, tmp_path):
    data, others = files
    project = tmp_path / "p.misslens"
    options = ROLES | COSTS | {"score": "first in second.csv", "compare_file": others[0], "threshold": 0.5}
    with open_analysis(data, options) as analysis:
        analysis.saved_as(project)
    later = scored_cases(1)
    later.assign(first=later.second).to_csv(tmp_path / "later.csv", index=False)
    with pytest.raises(Question, match="takes its scores from second") as asked:
        add_run(project, tmp_path / "later.csv")
    add_run(project, tmp_path / "later.csv", asked.value.choices[0][1])
    result = misslens.evaluate(project).json
    assert reported(result) == figures(later, flags(later, "second", 0.5))
    assert reported(result["change"]["before"]) == figures(CASES, flags(CASES, "second", 0.5))


def test_a_files_detector_is_judged_on_held_out_cases_only_by_their_own_scores(tmp_path):
    cases = pd.DataFrame({"id": range(8), "label": [0, 1] * 4, "score": 0.1})
    other = cases.assign(id=cases.id.astype(float), score=[0.1, 0.9, 0.1, 0.9, 0.1, 0.9, 0.1, 0.1])
    options = {"id": "id", "label": "label", "score": "score in v2.csv", "threshold": 0.5}
    options["compare_file"] = tmp_path / "v2.csv"
    other[["id", "score"]].to_csv(options["compare_file"], index=False)
    result = misslens.evaluate(cases.head(4), held_out=cases.tail(4), **options)
    assert (result.counts.tp, result.held_out.counts.tp) == (2, 1)
    with pytest.raises(misslens.Refusal, match="does not go with"):
        misslens.evaluate(cases.head(4), held_out=cases.tail(4).assign(id=range(4)), **options)
