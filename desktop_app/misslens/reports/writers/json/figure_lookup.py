"""Reads one figure of a result by its place in the JSON, working out no more of the JSON than that takes."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from misslens.analysis.analysis import Analysis
from misslens.analysis.gate.absence import is_spent_cause
from misslens.analysis.gate.cases import breakdown_by
from misslens.analysis.gate.detector_names import titles_under, with_detector_name
from misslens.analysis.gate.names import Keys
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.thresholds.outcome import Outcome
from misslens.reading.columns.conditions.filters import slices_by_condition
from misslens.reports.writers.json.outcomes import cost_json, counts_json, metric_json, outcome_cost_json
from misslens.reports.writers.json.values import Json, round_sum, strict

_MOST_GROUPS_AT_ONCE = 2000
"""Counting more would be felt in a drag."""
_NO_KEY = "\0"
_RANGE_ENDS = ("low", "high")
_SIDES_OF_A_CONDITION = (("yes",), ("no",))
_COUNTS_OF_A_CHANGE = ("shared_cases", "newly_missed", "newly_caught", "dropped")
_OUTCOME_KEYS = ("counts", "metrics", "cost")


class Found(NamedTuple):
    """A figure that the result has. Its value is None when it is undefined."""

    value: float | None
    reason: str | None = None


class Absent(NamedTuple):
    """How far a place could be followed, and the keys that there were instead of the next."""

    depth: int
    present: Collection[str]


class _Lazy(Mapping[str, Any]):
    """A section whose members are made when they are asked for."""

    def __init__(self, keys: Collection[str], member: Callable[[str], Any]) -> None:
        self._keys = keys
        self._member = member

    def __getitem__(self, key: str) -> Any:
        return self._member(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def follow(section: Any, keys: Keys) -> Found | Absent:
    reason = None
    for depth, key in enumerate(keys):
        if section is None:
            break
        members = _as_members(section, key)
        if key not in members:
            return Absent(depth, members)
        reason = members.get("reason") if isinstance(members, dict) else None
        section = members[key]
    value = strict(section)
    if value is None:
        return Found(None, reason)
    # The JSON spells an infinity as text, and a truth as true or false.
    if isinstance(value, str):
        return Found(float(value))
    return Found(int(value) if isinstance(value, bool) else value)


def _as_members(section: Any, wanted: str) -> Mapping[str, Any]:
    if isinstance(section, Mapping):
        return section
    if not isinstance(section, list | tuple):
        return {}
    if wanted in _RANGE_ENDS and len(section) == len(_RANGE_ENDS):
        return dict(zip(_RANGE_ENDS, section, strict=True))
    return {str(number): item for number, item in enumerate(section, start=1)}


def instant_figure(evaluation: Evaluation, keys: Keys) -> Found | Absent | None:
    """The commonest figures, which take only binary searches. None for any other."""
    sections = _instant_sections(evaluation, keys[0])
    found = follow(sections, keys)
    if isinstance(found, Found):
        return found
    lacks_value_of_column = keys[0] == "slices" and found.depth == 2
    return found if lacks_value_of_column else None


def _instant_sections(evaluation: Evaluation, first_key: str) -> Mapping[str, Any]:
    if not isinstance(evaluation, DataEvaluation):
        return _outcome_section(evaluation.outcome)
    if not isinstance(evaluation, ScoredEvaluation):
        return {}
    if first_key in _OUTCOME_KEYS:
        return _outcome_section(evaluation.validation.by_row)
    if first_key == "slices":
        few = [name for name, groups in evaluation.slices.items() if len(groups) <= _MOST_GROUPS_AT_ONCE]
        return {"slices": _Lazy(few, lambda name: _groups_section(evaluation.slices[name]))}
    if first_key == "detectors" and evaluation.ranking is not None:
        points = {row.name: evaluation.alone(row.point) for row in evaluation.ranking.rows}
        return {"detectors": _Lazy(points, lambda name: _outcome_section(points[name].by_row))}
    if first_key == "change" and evaluation.change is not None:
        change = evaluation.change
        return {"change": _Lazy(_COUNTS_OF_A_CHANGE, lambda name: round_sum(getattr(change, name)))}
    outcome = _other_outcome(evaluation, first_key)
    return {} if outcome is None else {first_key: _outcome_section(outcome)}


def _other_outcome(evaluation: ScoredEvaluation, key: str) -> Outcome | None:
    if key == "incidents":
        return evaluation.validation.by_incident
    if key == "held_out" and evaluation.held_out is not None:
        return evaluation.held_out.by_row
    if key == "current" and evaluation.current is not None:
        return evaluation.current.by_row
    return None


def _outcome_section(outcome: Outcome) -> Json:
    return {
        "counts": counts_json(outcome.counts),
        "metrics": _metrics_section(outcome.metrics),
        "cost": outcome_cost_json(outcome),
    }


def _metrics_section(metrics: Metrics) -> _Lazy:
    return _Lazy(list(metrics), lambda name: metric_json(metrics[name]))


def _groups_section(groups: GroupResults, *, with_rank: bool = False) -> _Lazy:
    def group_section(name: str) -> Json:
        index = groups.breakdown.names.index(name)
        section: Json = {
            "counts": counts_json(groups.tally.counts(index)),
            "metrics": _metrics_section(groups.metrics(index)),
            "cost": cost_json(groups.cost(index)),
        }
        if with_rank:
            section["rank"] = groups.worst_first().tolist().index(index) + 1
        return section

    return _Lazy(groups.breakdown.names, group_section)


class FigureReader:
    """Reads any figure of a completed evaluation. It slices by a column or condition that no setting names."""

    def __init__(self, analysis: Analysis, evaluation: Evaluation, whole_json: Callable[[], Json]) -> None:
        self._loaded = analysis.loaded
        self.evaluation = evaluation
        self._whole_json = cache(whole_json)
        self._groups_of = cache(self._slice_by)

    def read(self, keys: Keys) -> Found | Absent:
        found = instant_figure(self.evaluation, keys)
        if found is not None:
            return found
        if keys[0] != "slices" or self._loaded is None or not isinstance(self.evaluation, ScoredEvaluation):
            return self._read_from_json(keys)
        names = [*self.evaluation.slices, *self._loaded.columns]
        if keys[2:3] in _SIDES_OF_A_CONDITION and slices_by_condition(keys[1], self._loaded.table):
            names.append(keys[1])
        columns = _Lazy(names, partial(self._groups_of, self.evaluation))
        try:
            return follow({"slices": columns}, keys)
        except InputError as error:
            return Found(None, error.cause.removesuffix("."))

    def _read_from_json(self, keys: Keys) -> Found | Absent:
        reading = follow(self._whole_json(), keys)
        if isinstance(reading, Absent) and is_spent_cause(self.evaluation, keys[: reading.depth + 1]):
            return Found(0)
        return reading

    def keys_under(self, keys: Keys) -> Collection[str]:
        """What this result has in a section of the JSON."""
        reading = self.read((*with_detector_name(keys, self.evaluation), _NO_KEY))
        present = reading.present if isinstance(reading, Absent) and reading.depth == len(keys) else ()
        titles = titles_under(keys, self.evaluation)
        if titles:
            return [titles.get(name, name) for name in present]
        can_slice = not keys and isinstance(self.evaluation, ScoredEvaluation)
        return [*present, "slices"] if can_slice else present

    @visits_rows
    def _slice_by(self, evaluation: ScoredEvaluation, column: str) -> _Lazy:
        assert self._loaded is not None
        groups = evaluation.group_results(breakdown_by(self._loaded, evaluation, column))
        return _groups_section(groups, with_rank=True)
