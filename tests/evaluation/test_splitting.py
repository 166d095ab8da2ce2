from dataclasses import replace

import numpy as np
import pytest

from misslens.core.errors import InputError
from misslens.core.times import SECOND
from misslens.evaluation.splits.locks import Locks
from misslens.evaluation.thresholds.policy import Policy
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import binormal, dataset, evaluate, log, moved
from tests.evaluation.replay import random_stream

THRESHOLD_RULES = [
    {},
    {"choose": "cost"},
    {"choose": "f1"},
    {"min_recall": 0.6},
    {"min_precision": 0.5},
    {"max_alerts": 20},
]


def held_out_mask(data, **options):
    return evaluate(data, **options).threshold_analysis.prepared.held_out.included


def with_other_held_out_rows(data, is_held_out, generator, keep_labels):
    """The same validation rows, with new scores, costs and perhaps labels in the held-out ones."""
    labels = data.label
    if not keep_labels:
        labels = np.where(is_held_out, generator.integers(0, 2, len(data)), labels)
    scores = np.where(is_held_out, generator.normal(size=len(data)) * 9, data.score)
    detectors = (replace(data.detectors[0], score=scores),)
    return replace(data, label=labels, detectors=detectors, cost_fn=np.where(is_held_out, 1e6, data.cost_fn))


@pytest.mark.parametrize("rule", THRESHOLD_RULES)
@pytest.mark.parametrize("split_by", ["column", "date", "share", "file"])
def test_changing_held_out_rows_never_changes_the_threshold(split_by, rule):
    generator = np.random.default_rng(1)
    labels, scores = binormal(generator, 200)
    data = dataset(labels, scores, cost_fn=generator.random(200) * 9, seconds=range(200))
    if split_by == "column":
        data = replace(data, held_out=generator.random(200) < 0.3)
    if split_by == "date":
        data = replace(data, held_out_from=150 * SECOND)

    def evaluate_with_held_out_rows_of(version):
        if split_by == "file":
            return evaluate(data, second=version, held_out="second", **rule)
        if split_by == "share":
            return evaluate(version, held_out_share=0.3, **rule)
        return evaluate(version, **rule)

    before = evaluate_with_held_out_rows_of(data)
    is_held_out = before.held_out.split.included
    for _ in range(3):
        # The seeded split is stratified by label, so there the labels decide which rows are held out.
        changed = with_other_held_out_rows(data, is_held_out, generator, keep_labels=split_by == "share")
        after = evaluate_with_held_out_rows_of(changed)
        assert after.threshold == before.threshold
        assert after.outcome == before.outcome
        assert after.held_out.outcome != before.held_out.outcome


@pytest.mark.parametrize("held_out_cost", [1, 1000])
def test_an_incident_takes_no_cost_from_its_held_out_rows(held_out_cost):
    data = dataset([0, 0, 1, 1, 0], [9, 8, 1, 1, 1], cost_fn=[0, 0, 1, held_out_cost, 0], seconds=range(5))
    data = replace(data, held_out_from=3 * SECOND)
    evaluation = evaluate(data, incident_runs=True, unit="incidents", choose="cost")
    assert evaluation.threshold is FLAG_NOTHING
    assert evaluation.outcome.cost.total == 1


def test_the_seeded_split_is_stratified_and_repeats():
    is_positive = np.arange(1000) < 20
    data = dataset(is_positive, range(1000))
    is_held_out = held_out_mask(data, held_out_share=0.25, seed=4)
    assert is_held_out[is_positive].sum() == 5
    assert is_held_out[~is_positive].sum() == 245
    assert (is_held_out == held_out_mask(data, held_out_share=0.25, seed=4)).all()
    assert (is_held_out != held_out_mask(data, held_out_share=0.25, seed=5)).any()


def test_narrowing_the_rows_moves_none_across_the_seeded_split():
    rows = np.arange(200)
    data = dataset(rows % 5 == 0, rows)
    is_even = rows % 2 == 0
    held_out_of_all = held_out_mask(data, held_out_share=0.3)
    held_out_of_even = held_out_mask(replace(data, matching=is_even), held_out_share=0.3)
    assert (held_out_of_even == (held_out_of_all & is_even)).all()


@pytest.mark.parametrize("role", ["entity", "together", "query"])
def test_the_seeded_split_keeps_a_group_on_one_side(role):
    generator = np.random.default_rng(0)
    groups = generator.integers(0, 30, 300)
    labels, scores = binormal(generator, 300)
    is_held_out = held_out_mask(dataset(labels, scores, **{role: groups}), held_out_share=0.3)
    held_out_groups = set(groups[is_held_out])
    assert held_out_groups.isdisjoint(groups[~is_held_out])
    assert len(held_out_groups) == 9


def splittable_stream(seed):
    """A random stream with further hosts and quiet hours, which can be split however the incidents tie the rest."""
    stream = random_stream(seed)
    stream.spans = [span._replace(end=min(span.end, 150)) for span in stream.spans]
    has_hosts = any(stream.host)
    for number in range(20):
        stream.seconds.append(1000 + 100 * number)
        stream.host.append(f"spare {number}" if has_hosts else "")
        stream.score.append(0.5)
        stream.label.append(0)
        stream.ids.append("")
    return stream


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(45))
def test_the_seeded_split_keeps_incidents_with_their_lead_rows_and_entities_together(seed):
    stream = splittable_stream(seed)
    unsplit = stream.evaluation(threshold=0.5)
    evaluation = stream.evaluation(threshold=0.5, held_out_share=0.5, seed=seed)
    is_held_out = evaluation.held_out.split.included

    for incident in stream.incidents():
        assert len(set(is_held_out[incident.rows])) <= 1

    hosts = np.array(stream.host)
    hosts_in_both_splits = set(hosts[is_held_out]) & set(hosts[~is_held_out])
    assert hosts_in_both_splits <= {""}

    cells_of_both_splits = np.add(evaluation.outcome.counts.cells, evaluation.held_out.outcome.counts.cells)
    assert tuple(cells_of_both_splits) == unsplit.outcome.counts.cells


def test_rows_that_all_hang_together_are_refused_with_the_reason():
    data = dataset([1, 1, 0, 0], [4, 3, 2, 1], incident=["x", "x", "", ""], entity="abab")
    with pytest.raises(InputError, match="must stay together"):
        evaluate(data, held_out_share=0.5)


@pytest.mark.parametrize(("held_out_host", "held_out_incident"), [("a", 0), ("b", 1)])
def test_an_incident_without_rows_goes_to_its_entity_s_side(held_out_host, held_out_incident):
    hosts = "aabb"
    data = dataset(
        [0] * 4,
        [1, 2, 3, 4],
        seconds=[0, 1, 0, 1],
        entity=hosts,
        log=log([(50, 60), (-9, -8)], "ab"),
        held_out=[host == held_out_host for host in hosts],
    )
    evaluation = evaluate(data, unit="incidents")
    assert list(evaluation.held_out.split.incidents.numbers) == [held_out_incident]
    assert evaluation.outcome.counts.fn == 1


def test_a_log_shared_by_two_files_counts_each_incident_once():
    shared_log = log([(0, 1), (11, 11), (12, 12)])
    first_file = dataset([0] * 3, [1, 2, 3], seconds=[0, 1, 2], log=shared_log)
    second_file = dataset([0] * 3, [1, 2, 3], seconds=[10, 11, 13], log=shared_log)
    prepared = evaluate(first_file, second=second_file, held_out="second").threshold_analysis.prepared
    assert list(prepared.validation.incidents.numbers) == [0]
    assert list(prepared.held_out.incidents.numbers) == [1, 2]


def test_a_project_shows_held_out_results_only_at_the_locked_threshold():
    evaluation = evaluate(dataset([1, 0, 1, 0], [4, 3, 2, 1], held_out=[False, False, True, True]))
    assert moved(evaluation, 2, locks=Locks()).held_out is None
    assert moved(evaluation, 2, locks=Locks(Policy(evaluation.policy.detector, 3))).held_out is None
    assert moved(evaluation, 2, locks=Locks(Policy(evaluation.policy.detector, 2))).held_out.outcome.counts.cells == (
        1,
        0,
        0,
        1,
    )


def test_an_empty_split_is_refused_by_name():
    with pytest.raises(InputError, match="held-out part is empty"):
        evaluate(dataset([1, 0, -1], [3, 2, 1], held_out=[False, False, True]))


def test_a_named_grouping_takes_the_place_of_the_entity():
    rows = np.arange(80)
    teams = rows // 4
    is_held_out = held_out_mask(dataset(rows % 2, rows, entity="h" * 80, together=teams), held_out_share=0.5)
    assert len(set(teams[is_held_out])) == 10
    assert len(set(teams[~is_held_out])) == 10
