"""Suggesting the few short rules that would improve the policy in force."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.column_kinds import ColumnKind
from misslens.analysis.explaining.weak_slice_traits import SampledTraits
from misslens.analysis.suggesting.clusters import clusters_to_halve
from misslens.analysis.suggesting.columns import columns_for_rules
from misslens.core.arrays import Ints, Mask
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.core.times import DAY
from misslens.evaluation.backtest.at_stake import Moves, Scope
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.suggesting.check import FALSE_SUGGESTION_RATE, holds
from misslens.evaluation.backtest.suggesting.effect import (
    CaseChanges,
    changes_from,
)
from misslens.evaluation.backtest.suggesting.halves import Halves, divide_in_halves
from misslens.evaluation.backtest.suggesting.results import FEWEST_ERRORS, RuleSuggestions, SuggestedRule
from misslens.evaluation.backtest.suggesting.saving import judged_saving
from misslens.evaluation.backtest.suggesting.search import RuleSearch, draw_sample
from misslens.evaluation.backtest.suggesting.stakes import Pool, build_pool
from misslens.evaluation.backtest.suggesting.threshold_moves import move_like, move_to_consider
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.scored_evaluation import ScoredEvaluation, can_have_rules
from misslens.evaluation.slices.candidate_columns import Trait, Traits
from misslens.evaluation.splits.clusters import number_periods
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import all_of
from misslens.settings.every_row import needs_every_row
from misslens.settings.policy_parts import FlagRule, RuleKind, all_rules

_MOST_SUGGESTED = 4
_LEAST_SHARE_SAVED = 0.01
_FLOOD = 3
"""A move of the threshold floods the reviewers if it raises more than this many times a rule's false alarms."""
_MOST_OVERLAP = 0.5
_MOST_OVERLAP_IN_WIDENING = 0.25
"""A rule that takes in a stated one must be four times as wide to be another."""


def with_suggestions(loaded: LoadedData, evaluation: Evaluation) -> ScoredEvaluation:
    """Searches, unless the evaluation has suggestions already."""
    if not isinstance(evaluation, ScoredEvaluation):
        raise InputError("Suggested rules need a score column.", "Name it with --score.")
    if not can_have_rules(evaluation):
        raise InputError("Rules cannot be used on a ranking for each query.", "Leave out --suggest-rules.")
    return replace(evaluation, suggestions=evaluation.suggestions or suggest_rules(loaded, evaluation))


@visits_rows
def suggest_rules(loaded: LoadedData, evaluation: ScoredEvaluation) -> RuleSuggestions:
    """It reads the labels of the validation cases only."""
    if loaded.dataset.hides_cases:
        raise needs_every_row("The search for rules tries conditions on every negative")
    cases = evaluation.sweep.cases
    halves = halves_of(loaded, evaluation)
    columns = columns_for_rules(loaded, evaluation.settings, halved_by=halves.column)
    judged_weight = cases.total_weight(halves.is_judging)
    whole_weight = judged_weight + cases.total_weight(~halves.is_judging)
    counts = evaluation.outcome.counts
    move = move_to_consider(evaluation.validation, evaluation.threshold_analysis.cheapest.cutoff)
    return RuleSuggestions(
        threshold=evaluation.threshold,
        rules=_Suggester(loaded, evaluation, columns.kinds, halves).best_rules() if columns.kinds else (),
        judged_share=judged_weight / whole_weight if judged_weight else 0.0,
        has_enough_errors=max(counts.fn, counts.fp) >= FEWEST_ERRORS,
        threshold_move=None if move is None else move._replace(threshold=evaluation.shortest(move.threshold)),
        columns=tuple(columns.kinds),
        left_out=columns.left_out,
    )


@visits_rows
def halves_of(loaded: LoadedData, evaluation: ScoredEvaluation) -> Halves:
    settings = evaluation.settings
    return divide_in_halves(evaluation.sweep.cases, clusters_to_halve(loaded, settings), settings.seed)


class _Found(NamedTuple):
    """A suggestion, and what it gains in the judging half: in money or, without stated costs, in catches."""

    suggestion: SuggestedRule
    gain: float


class _Suggester:
    """Searches one half of the cases, and keeps the rules that the other half bears out."""

    def __init__(
        self, loaded: LoadedData, evaluation: ScoredEvaluation, kinds: dict[str, ColumnKind], halves: Halves
    ) -> None:
        self._loaded = loaded
        self._evaluation = evaluation
        self._settings = evaluation.settings
        self._split = evaluation.split
        self._kinds = kinds
        self._halves = halves

    def best_rules(self) -> tuple[SuggestedRule, ...]:
        costs = self._evaluation.cost_model
        cutoff = self._evaluation.cutoff
        is_judging = self._halves.is_judging
        pools = [build_pool(kind, self._split, self._settings.unit, cutoff, costs, is_judging) for kind in RuleKind]
        candidates = [self._search(pool) for pool in pools]
        level = FALSE_SUGGESTION_RATE / max(1, sum(map(len, candidates)))
        found: list[_Found] = []
        for pool, of_pool in zip(pools, candidates, strict=True):
            found += self._judge(pool, of_pool, level)
        found.sort(key=lambda rule: -rule.gain)
        return tuple(rule.suggestion for rule in found[:_MOST_SUGGESTED])

    # Searching

    def _search(self, pool: Pool) -> list[tuple[Trait, ...]]:
        stakes = pool.suggesting
        if 2 * np.count_nonzero(stakes.is_error) < FEWEST_ERRORS:
            return []
        sample = draw_sample(stakes, self._settings.seed)
        traits = SampledTraits(self._loaded, CaseRefs.of_rows(stakes.rows[sample.places]))
        aspects = (aspect for name, kind in self._kinds.items() for aspect in traits.aspects_of(name, kind))
        score_traits = self._score_traits(pool, stakes.band[sample.places])
        priced_columns = {*self._amount_columns, *filter(None, [self._score_column])}
        return RuleSearch(stakes, sample, chain(aspects, [score_traits]), priced_columns).rules()

    @cached_property
    def _amount_columns(self) -> set[str]:
        names = filter(None, (self._settings.cost_fn_column, self._settings.cost_fp_column))
        keys = set(map(name_key, names))
        return {name for name in self._kinds if name_key(name) in keys}

    @cached_property
    def _score_column(self) -> str | None:
        """None unless a column holds the very scores, so that a condition can give a segment its own threshold."""
        detector = self._split.detector
        table = self._loaded.table
        if detector.score is None or detector.confidence_of or not table.has_column(detector.score):
            return None
        return table.names[table.find_column(detector.score)]

    def _score_traits(self, pool: Pool, bands: Ints) -> Traits:
        """The side of each bound that lies towards the threshold."""
        if self._score_column is None:
            return
        direction = self._split.direction
        for band_below, bound in enumerate(pool.score_bounds):
            if pool.kind is RuleKind.ALSO_FLAG:
                sign = "<=" if direction.lower else ">="
                members = bands > band_below
            else:
                sign = ">" if direction.lower else "<"
                members = bands <= band_below
            yield Trait(self._score_column, sign, direction.oriented(bound)), members

    # Judging

    def _judge(self, pool: Pool, candidates: list[tuple[Trait, ...]], level: float) -> Iterator[_Found]:
        """Each must hold in the cases that the rules before it leave."""
        stakes = pool.judging
        taken = np.zeros(len(stakes), bool)
        for traits in candidates:
            report_progress()
            rule = FlagRule(pool.kind, all_of(trait.text for trait in traits))
            rows = self._rows_meeting(rule.condition)
            if rows is None or self._repeats_a_stated_rule(rows, pool.kind):
                continue
            meets = rows[stakes.rows]
            if _is_mostly_in(meets & stakes.is_error, taken):
                continue
            left = stakes.subset(~taken) if taken.any() else stakes
            if not holds(left, meets[~taken], self._clusterings(traits, left.positions, left.rows), level):
                continue
            found = self._backtest(rule, traits, rows, pool)
            if found is not None:
                taken |= meets
                yield found

    def _rows_meeting(self, condition: str) -> Mask | None:
        """None if it is no rule: a cell such as "<15" lies on neither side of some bounds."""
        with suppress(InputError):
            return self._loaded.policy_readers.main.rows_meeting(condition)
        return None

    @cached_property
    def _stated_rules(self) -> list[tuple[RuleKind, Mask]]:
        """With those that are switched off, which the analyst has tried already."""
        known = self._split.effective.inputs.rows_meeting
        stated = []
        for rule in all_rules(self._settings):
            rows = known[rule.condition] if rule.condition in known else self._rows_meeting(rule.condition)
            if rows is not None:
                stated.append((rule.kind, rows))
        return stated

    def _repeats_a_stated_rule(self, rows: Mask, kind: RuleKind) -> bool:
        """Whether it mostly names the rows of a rule of its kind, or would undo most of an also-flag rule."""
        rows = rows & self._split.included
        for stated_kind, stated_rows in self._stated_rules:
            stated = stated_rows & self._split.included
            covers_it = _is_mostly_in(stated, rows)
            most_overlap = _MOST_OVERLAP_IN_WIDENING if covers_it else _MOST_OVERLAP
            if stated_kind is kind and _is_mostly_in(rows, stated, most_overlap):
                return True
            if stated_kind is RuleKind.ALSO_FLAG and kind is RuleKind.NEVER_FLAG and covers_it:
                return True
        return False

    def _clusterings(self, traits: tuple[Trait, ...], positions: Ints, rows: Ints) -> Iterator[Ints]:
        """One bad day says nothing of its weekday or its hours, so a rule that names those is judged by day too."""
        if self._halves.cluster is not None:
            yield self._halves.cluster[positions]
        for name in {trait.column for trait in traits if trait.is_of_time}:
            compared = self._loaded.condition_reader().rows
            yield number_periods(compared.times(compared.table.find_column(name)).wall[rows], DAY)

    def _backtest(self, rule: FlagRule, traits: tuple[Trait, ...], rows: Mask, pool: Pool) -> _Found | None:
        """None unless it pays under the whole policy, both in the judging half and in all the cases."""
        changes = changes_from(rule, rows, self._evaluation.validation)
        judged = changes.among(self._halves.is_judging)
        overall = changes.total
        gain = _gain_of(judged.total, pool)
        if gain <= 0 or _gain_of(overall, pool) <= 0:
            return None
        by_threshold = move_like(rule.kind, overall, self._evaluation.validation)
        if by_threshold is not None and _does_as_well(by_threshold.change, overall, pool):
            return None
        saving = self._saving(judged, pool) if pool.prices.stated else None
        if saving is not None and not self._is_worth_adding(overall, saving):
            return None
        suggestion = SuggestedRule(rule, judged.total, saving, overall, by_threshold)
        return _Found(suggestion, gain if pool.prices.stated else gain / pool.prices.miss)

    def _is_worth_adding(self, overall: Change, saving: Metric) -> bool:
        """Not if it saves next to nothing, or could lose more than it could save."""
        evaluation = self._evaluation
        cost = evaluation.cost_model.cost(evaluation.sweep.tally(evaluation.cutoff)).total
        assert saving.low is not None and saving.high is not None
        return -overall.cost >= _LEAST_SHARE_SAVED * cost and saving.high > -saving.low

    def _saving(self, changes: CaseChanges, pool: Pool) -> Metric:
        adds = pool.kind is RuleKind.ALSO_FLAG
        return judged_saving(Scope(self._evaluation.sweep, pool.prices, Moves(adds=adds, drops=not adds)), changes)


def _gain_of(change: Change, pool: Pool) -> float:
    if pool.prices.stated:
        return -change.cost
    return pool.prices.miss * change.tp - change.fp


def _does_as_well(by_threshold: Change, by_rule: Change, pool: Pool) -> bool:
    """A move that floods the reviewers is no substitute for a rule, even if it happens on some costly misses."""
    floods = pool.kind is RuleKind.ALSO_FLAG and by_threshold.fp > _FLOOD * by_rule.fp
    return not floods and _gain_of(by_threshold, pool) >= _gain_of(by_rule, pool)


def _is_mostly_in(members: Mask, others: Mask, share: float = _MOST_OVERLAP) -> bool:
    return bool(np.count_nonzero(members & others) > share * np.count_nonzero(members))
