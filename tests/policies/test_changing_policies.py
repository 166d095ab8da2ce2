"""Through real files: reading a policy, and going from one to another with all that can be kept."""

import gc
import random
import weakref
from dataclasses import replace

import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import reloaded
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.reading.loading import load_data
from misslens.reports.writers.json.report import as_json
from misslens.review import index
from tests.policies.checks import assert_follows_replay
from tests.policies.evaluating import write_files
from tests.policies.scenarios import ALSO_RULES, NEVER_RULES, random_scenario

ALSO = [rule.text for rule in ALSO_RULES]
CHANGES = [
    {"also_flag": ALSO[:1]},
    {"also_flag": ALSO, "rule_off": None},
    {"also_flag": ALSO, "rule_off": ALSO[1:]},
    {"also_flag": None, "never_flag": None},
    {"never_flag": NEVER_RULES[0].text},
    {"hold": "2h"},
    {"hold": None},
    {"cooldown": "9h"},
    {"cooldown": None},
    {"review_capacity": "2/day"},
    {"auto_threshold": 0.7, "cost_review": 1},
    {"auto_threshold": None, "cost_review": None, "review_capacity": None},
    {"current": 0.3, "current_with": ["cooldown=2h"]},
    {"current": 0.3, "current_with": ["score=other", f"also-flag={ALSO[0]}"]},
    {"current": 0.3, "current_with": None},
]


def changed(analysis, **options):
    loaded = analysis.loaded
    return reloaded(analysis, load_data(loaded.inputs, analysis.settings.changed(**options), loaded))


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(3, 256, 19))
def test_files_give_what_the_replay_does(tmp_path, seed):
    scenario = random_scenario(seed)
    path, options = write_files(scenario, tmp_path)
    with open_analysis(path, options | {"threshold": 0.3}) as analysis:
        evaluation = analysis.evaluation()
        assert_follows_replay(scenario, evaluation)
    printed = misslens.evaluate(path, **options, threshold=0.3).json
    assert printed["counts"] == pytest.approx(vars(evaluation.validation.by_row.counts))


@pytest.fixture
def reviewed(tmp_path):
    """Opens a project with reviews and a cause's condition, on a scenario with no policy."""

    def open_project(seed, **fixed):
        scenario = random_scenario(128 * seed, **fixed)
        path, options = write_files(scenario, tmp_path)
        more = {"threshold": 0.3, "current_with": None, "slice": "segment", "period": "day", "compare": "other"}
        return open_analysis(path, options | more)

    return open_project


def with_reviews(analysis, folder):
    analysis = analysis.saved_as(folder / "project.misslens", lock_threshold=False)
    rows = analysis.loaded.validation.evaluated.nonzero()[0][:6]
    analysis.review_index.review([CaseRef.of_row(row) for row in rows[:3]], "Ann", verdict="label-wrong")
    analysis.review_index.review([CaseRef.of_row(row) for row in rows[3:]], "Ann", cause="odd")
    analysis.review_index.set_conditions("Ann", "small", [Criterion("fn", "amount<9"), Criterion("fp", "fee>3")])
    return analysis


@pytest.mark.parametrize(
    ("seed", "source", "corrected"),
    [
        (2, None, True),
        pytest.param(1, None, False, marks=pytest.mark.grid),
        pytest.param(3, "id", False, marks=pytest.mark.grid),
    ],
)
def test_any_path_to_a_policy_gives_what_opening_it_afresh_does(tmp_path, reviewed, seed, source, corrected):
    with reviewed(seed, incident_source=source, held_out=["file", "date"][seed % 2]) as analysis:
        analysis = changed(with_reviews(analysis, tmp_path), corrected_labels=corrected)
        for options in random.Random(seed).sample(CHANGES, len(CHANGES)):
            analysis = changed(analysis, **options)
            loaded = load_data(analysis.loaded.inputs, analysis.settings)
            afresh = replace(analysis, loaded=loaded).with_project(analysis.project)
            assert figures(analysis) == figures(afresh), options


def figures(analysis):
    evaluation = analysis.completed(replace(analysis.evaluation(), locks=None))
    return as_json(analysis, evaluation)


def test_reviews_are_not_looked_up_again_and_one_made_meanwhile_is_kept(tmp_path, reviewed, monkeypatch):
    with reviewed(1, incident_source=None, held_out=None) as analysis:
        before = with_reviews(analysis, tmp_path)
        monkeypatch.setattr(index.ReviewIndex, "__init__", None)
        after = changed(before, also_flag=ALSO)
        late = CaseRef.of_row(before.loaded.validation.evaluated.nonzero()[0][-1])
        before.review_index.review([late], "Ann", cause="late")
        assert after.review_index.refresh()
        assert after.evaluation().reviewed.causes == {"odd": 3, "late": 1}
        assert after.evaluation().reviewed.split is after.loaded.validation
        assert before.evaluation().reviewed.split is before.loaded.validation


@pytest.mark.parametrize("corrected", [pytest.param(False, marks=pytest.mark.grid), True])
def test_earlier_policies_are_let_go(tmp_path, reviewed, corrected):
    with reviewed(1, incident_source=None, held_out="date") as analysis:
        analysis = changed(with_reviews(analysis, tmp_path), corrected_labels=corrected)
        earlier = []
        for amount in range(4):
            analysis = changed(analysis, also_flag=f"amount>{amount + 10}", hold="1h")
            earlier.append(weakref.ref(analysis.loaded.validation.effective.score))
        gc.collect()
        assert [scores() is None for scores in earlier] == [True, True, True, False]


def test_a_cool_down_sorts_nothing_again(reviewed):
    with reviewed(1, incident_source=None) as analysis:
        held = changed(analysis, hold="1h")
        cooled = changed(held, cooldown="4h")
        assert cooled.loaded.validation.row_sweep is held.loaded.validation.row_sweep
        assert cooled.evaluation().policy.parts.cooldown == 4 * 3600 * 10**6
