"""Errors by cause, held to a count that is made one case at a time from the file and from what was done."""

import random
from collections import Counter
from typing import NamedTuple

import pytest
from pytest import approx

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.project.store import Project
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from tests.project.scenes import FIRST_REVIEWER, write_csv

CONDITIONS = {
    "channel=web": lambda row: row.channel == "web",
    "amount>40": lambda row: row.amount > 40,
    "amount<=70 and not channel=atm": lambda row: row.amount <= 70 and row.channel != "atm",
    "amount>0": lambda row: True,
}
NAMES = ["drift", "late; refunded", "a, b | c", "noise"]


class Row(NamedTuple):
    id: str
    score: float | None
    label: int | None
    channel: str
    amount: float
    weight: float
    part: str


class Case(NamedTuple):
    """What the oracle counts. An incident is described by its first row."""

    ref: CaseRef
    row: Row
    scores: list[float]
    weight: float


class Notebook:
    """What was said of each case and cause, kept in the plainest way."""

    def __init__(self):
        self.causes = {}
        self.declined = {}
        self.verdicts = {}
        self.rules = set()

    def rename(self, old, new):
        """None deletes it."""
        for names_by_case in (self.causes, self.declined):
            for case, names in names_by_case.items():
                names_by_case[case] = {new if name == old else name for name in names} - {None}
        self.rules = {(new if name == old else name, *rest) for name, *rest in self.rules if new or name != old}

    def offered(self, case):
        side = "fn" if case.row.label else "fp"
        return {name for name, cell, condition in self.rules if cell == side and CONDITIONS[condition](case.row)}

    def explain(self, case):
        """The causes of an error, and whether they are by rule."""
        if self.causes.get(case.ref):
            return self.causes[case.ref], False
        if self.verdicts.get(case.ref) in ("label-wrong", "out-of-scope"):
            return {f"({self.verdicts[case.ref].replace('-', ' ')})"}, False
        return self.offered(case) - self.declined.get(case.ref, set()), True


def random_rows(generator, *, with_gaps):
    return [
        Row(
            id=f"r{number}",
            score=generator.choice([0.1, 0.3, 0.5, 0.7, 0.9, None if with_gaps else 0.5]),
            label=generator.choice([0, 0, 1, 1, None if with_gaps else 0]),
            channel=generator.choice(["web", "atm", "shop"]),
            amount=generator.randint(1, 1000) / 10,
            weight=generator.choice([0, 0.1, 1, 2.7]),
            part=generator.choice(["tune", "tune", "tune", "test"]),
        )
        for number in range(60)
    ]


def row_cases(rows, options):
    return [
        Case(CaseRef.of_row(number), row, [row.score], row.weight if "weight" in options else 1)
        for number, row in enumerate(rows)
        if row.label is not None and row.part == "tune" and (row.score is not None or "unscored" in options)
    ]


def incident_cases(rows):
    """Each run of positive rows is one case."""
    incidents = []
    quiet_rows = []
    for number, row in enumerate(rows):
        if not row.label:
            quiet_rows.append(Case(CaseRef.of_row(number), row, [row.score], 1))
        elif number and rows[number - 1].label:
            incidents[-1].scores.append(row.score)
        else:
            incidents.append(Case(CaseRef.of_incident(len(incidents)), row, [row.score], 1))
    return incidents + quiet_rows


def act(generator, review_index, notebook, cases):
    """Does one thing at random, in the project and in the notebook."""
    name, other_name = generator.sample(NAMES, 2)
    chosen = generator.sample(cases, 4)
    refs = [case.ref for case in chosen]
    action = generator.choice(["set", "add", "add", "remove", "remove", "verdict", "rule", "rule", "rename", "delete"])
    if action == "set":
        names = generator.sample(NAMES, generator.randint(0, 2))
        review_index.review(refs, FIRST_REVIEWER, cause=names)
        notebook.causes |= {ref: set(names) for ref in refs}
        notebook.declined |= {ref: set() for ref in refs}
    elif action == "add":
        review_index.review(refs, FIRST_REVIEWER, add_cause=name)
        notebook.causes |= {ref: notebook.causes.get(ref, set()) | {name} for ref in refs}
        notebook.declined |= {ref: notebook.declined.get(ref, set()) - {name} for ref in refs}
    elif action == "remove":
        review_index.review(refs, FIRST_REVIEWER, remove_cause=name)
        for case in chosen:
            notebook.causes.get(case.ref, set()).discard(name)
            notebook.declined.setdefault(case.ref, set()).update(notebook.offered(case) & {name})
    elif action == "verdict":
        verdict = generator.choice(["confirmed", "label-wrong", "out-of-scope", "unsure"])
        review_index.review(refs, FIRST_REVIEWER, verdict=verdict)
        notebook.verdicts |= dict.fromkeys(refs, verdict)
    elif action == "rule":
        criteria = [
            Criterion(cell, generator.choice(list(CONDITIONS))) for cell in generator.choices(["fn", "fp"], k=2)
        ]
        review_index.set_conditions(FIRST_REVIEWER, name, criteria)
        notebook.rules = {rule for rule in notebook.rules if rule[0] != name} | {(name, *each) for each in criteria}
    elif action == "rename":
        review_index.rename_cause(FIRST_REVIEWER, name, other_name)
        notebook.rename(name, other_name)
    else:
        uids = review_index.delete_cause(FIRST_REVIEWER, name)
        if generator.random() < 0.5:
            review_index.retract(FIRST_REVIEWER, uids)
        else:
            notebook.rename(name, None)


def is_in_cell(case, cell, threshold, options):
    scores = [score for score in case.scores if score is not None]
    if "lower_is_positive" in options:
        flagged = any(score <= threshold for score in scores)
    else:
        flagged = any(score >= threshold for score in scores)
    return (case.row.label, flagged) == ((1, False) if cell == "fn" else (0, True))


def check(analysis, notebook, cases, options, *, cell, threshold):
    errors, costs, by_rule = Counter(), Counter(), Counter()
    members = {"": set()}
    with_several = 0
    review_index = analysis.review_index
    settings = analysis.settings.changed(threshold=threshold)
    evaluation = ScoredEvaluation(settings, analysis.loaded.threshold_analysis, review_index.reviewed)
    for case in cases:
        if not is_in_cell(case, cell, threshold, options):
            continue
        causes, are_by_rule = notebook.explain(case)
        (rule_causes,) = review_index.reviewed.case_causes.by_rule(CaseRefs.of([case.ref]), evaluation.cutoff)
        assert set(rule_causes) == (causes if are_by_rule else set())
        assert set(review_index.causes_of(case.ref)) == notebook.causes.get(case.ref, set())
        with_several += case.weight * (len(causes) > 1)
        for cause in causes or {""}:
            members.setdefault(cause, set()).add(case.ref)
            errors[cause] += case.weight
            costs[cause] += case.weight * options.get(f"cost_{cell}", case.row.amount) / max(1, len(causes))
            by_rule[cause] += case.weight * (are_by_rule and cause != "")

    by_cause = evaluation.by_cause(cell)
    shares = by_cause.ranked(by_cost=True)
    assert {share.cause for share in shares} == {cause for cause in members if errors[cause] or not cause}
    for share in shares:
        expected = (errors[share.cause], costs[share.cause], by_rule[share.cause])
        assert (share.errors, share.cost, share.by_rule) == approx(expected)
        queue = list_cases(analysis.loaded, evaluation, Selection(cell, cause=share.cause))
        assert set(queue) == members[share.cause]
    total = evaluation.outcome.cost.misses if cell == "fn" else evaluation.outcome.cost.false_alarms
    assert sum(share.cost for share in shares) == approx(total)
    assert by_cause.with_several == approx(with_several)


FLAT_COSTS = {"cost_fn": 7, "cost_fp": 0.3}
OWN_COSTS = {"cost_fn_column": "amount", "cost_fp_column": "amount"}
BY_ROW = {"split": "part", "held_out_value": "test"}
BY_INCIDENT = {"incident_runs": True, "unit": "incidents"}
SCENES = [
    BY_ROW | FLAT_COSTS,
    BY_ROW | OWN_COSTS | {"weight": "weight", "unscored": "unflagged"},
    BY_ROW | OWN_COSTS | {"lower_is_positive": True},
    BY_ROW | FLAT_COSTS | {"weight": "weight", "lower_is_positive": True, "unscored": "unflagged"},
    BY_INCIDENT | FLAT_COSTS,
    BY_INCIDENT | {"cost_fn": 7, "cost_fp_column": "amount", "lower_is_positive": True},
]


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(len(SCENES)))
def test_figures_and_queues_are_those_of_a_count_case_by_case(tmp_path, seed):
    generator = random.Random(seed)
    options = SCENES[seed % len(SCENES)]
    by_incident = "unit" in options
    rows = random_rows(generator, with_gaps=not by_incident)
    cases = incident_cases(rows) if by_incident else row_cases(rows, options)
    data = write_csv(tmp_path / "data.csv", Row._fields, rows)
    notebook = Notebook()
    with open_analysis(data, {"score": "score", "label": "label", "threshold": 0.5} | options) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "data.misslens")
        for _ in range(25):
            act(generator, analysis.review_index, notebook, cases)
            cell = generator.choice(["fn", "fp"])
            check(analysis, notebook, cases, options, cell=cell, threshold=generator.choice([0, 0.3, 0.5, 0.7, 1]))

        reopened = analysis.with_project(Project(analysis.project.path))
        for cell in ("fn", "fp"):
            check(reopened, notebook, cases, options, cell=cell, threshold=0.5)
