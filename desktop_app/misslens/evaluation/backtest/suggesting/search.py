"""A beam search for the short rules that gain the most in a sample of the cases at stake."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, Mask, blocks, safe_divide
from misslens.core.progress import report_progress
from misslens.evaluation.backtest.suggesting.stakes import Stakes
from misslens.evaluation.slices.candidate_columns import FEWEST_CASES, Trait, Traits

MOST_RULES = 3
"""Of each kind."""
_MOST_ERRORS = 5_000
_MOST_CORRECT = 20_000
_MOST_PARTNERS = 500
_BEAM_WIDTH = 12
_MOST_TRIED = 100
_MOST_ALIKE_IN_BEAM = 2
_TRAITS_AT_ONCE = 128
_MOST_COMPARISONS = 3
_GAIN_OF_A_SECOND = 1.1
_GAIN_OF_A_CLEANER_SECOND = 0.95
_CLEANER = 0.65
_GAIN_OF_A_THIRD = 1.25
_LEAST_SHARE_GAINED = 0.01
_EVIDENCE_PER_CHOICE = 0.6
"""Times the logarithm of the number of traits: about what choosing the best of them yields by chance."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of the cases at stake or, if they are few enough, all."""

    places: Ints
    """Among the stakes."""
    stands_for: Floats


def draw_sample(stakes: Stakes, seed: int) -> Sample:
    """Half of each quota is spread evenly. The rest goes to the costly errors, and to the correct in thin bands."""
    is_error = stakes.is_error
    chance = np.empty(len(stakes))
    chance[is_error] = _chances(np.abs(stakes.gain[is_error]), _MOST_ERRORS)
    bands = stakes.band[~is_error]
    chance[~is_error] = _chances(1 / np.bincount(bands)[bands], _MOST_CORRECT)
    places = np.flatnonzero(np.random.default_rng(seed).random(len(stakes)) < chance)
    return Sample(places, 1 / chance[places])


def _chances(importance: Floats, quota: int) -> Floats:
    if len(importance) <= quota:
        return np.ones(len(importance))
    total = importance.sum()
    chances = np.empty(len(importance))
    for block in blocks(len(importance)):
        shares = 1 / len(importance) + np.nan_to_num(safe_divide(importance[block], total))
        chances[block] = np.minimum(quota * shares / 2, 1)
    return chances


class _Totals(NamedTuple):
    """Sums over the cases that each of some rules would change."""

    cases: Floats
    errors: Floats
    expected: Floats
    """The errors among as many cases of like score."""
    gain: Floats
    squared_gain: Floats

    @property
    def sure_gain(self) -> Floats:
        """Less a standard error, so that a rule is not built around one costly miss."""
        return self.gain - np.sqrt(self.squared_gain)

    @property
    def odds_ratio(self) -> Floats:
        """Of an error, against cases of like score. Half a case is added, so that it is always finite."""
        odds = (self.errors + 0.5) / (self.cases - self.errors + 0.5)
        return odds * (self.cases - self.expected + 0.5) / (self.expected + 0.5)

    def misfit(self, odds_ratio: Floats | float) -> Floats:
        """The log-likelihood ratio of the errors, against this many times the odds of cases of like score."""
        from scipy.special import rel_entr

        raised = odds_ratio * self.expected
        rate = safe_divide(raised, raised + np.maximum(self.cases - self.expected, 0))
        correct = np.maximum(self.cases - self.errors, 0)
        ratio = rel_entr(self.errors, self.cases * rate) + rel_entr(correct, self.cases * (1 - rate))
        return np.where(np.isfinite(ratio), ratio, 0.0)

    @property
    def evidence(self) -> Floats:
        """For more errors than expected. It is 0 where there are too few to go by."""
        return np.where((self.errors > self.expected) & (self.errors >= FEWEST_CASES), self.misfit(1), 0.0)


class _Scored(NamedTuple):
    """Each rule of a beam, extended by each partner. The arrays have a row for each such rule."""

    evidence: Floats
    gain: Floats
    wrong_per_right: Floats
    """The errors that it makes for each that it puts right."""


_Indexes = tuple[int, ...]


class _Rule(NamedTuple):
    """The best rule so far."""

    indexes: _Indexes
    gain: float
    wrong_per_right: float


def _improves_on(shorter: _Rule, scored: _Scored, length: int) -> Mask:
    """A further comparison must gain clearly more. A second may instead gain as much with far fewer new errors."""
    if length == _MOST_COMPARISONS:
        return scored.gain > _GAIN_OF_A_THIRD * shorter.gain
    is_cleaner = scored.wrong_per_right < _CLEANER * shorter.wrong_per_right
    return scored.gain > np.where(is_cleaner, _GAIN_OF_A_CLEANER_SECOND, _GAIN_OF_A_SECOND) * shorter.gain


class RuleSearch:
    """Holds the traits of a sample as bits."""

    def __init__(self, stakes: Stakes, sample: Sample, aspects: Iterable[Traits], priced_columns: set[str]) -> None:
        """`priced_columns` hold the score and the amounts. A bound on one can pay without picking out errors."""
        self._priced_columns = priced_columns
        is_error = stakes.is_error[sample.places]
        gain = stakes.excess_gain[sample.places] * sample.stands_for
        expected = stakes.expected[sample.places] * sample.stands_for
        self._terms = np.array(_Totals(sample.stands_for, is_error * sample.stands_for, expected, gain, gain**2))
        self._least_gain = _LEAST_SHARE_GAINED * float(stakes.gain[stakes.is_error].sum())
        by_members: dict[bytes, Trait] = {}
        for aspect in aspects:
            report_progress()
            for trait, members in aspect:
                if np.count_nonzero(members & is_error) >= FEWEST_CASES and not members.all():
                    by_members.setdefault(np.packbits(members).tobytes(), trait)
        self._traits = list(by_members.values())
        self._bits = np.array([np.frombuffer(bits, np.uint8) for bits in by_members])

    def rules(self) -> list[tuple[Trait, ...]]:
        """The best rule, then the best for the cases that it leaves, and so on.

        An early rule may be wide only to take in the errors of a later one, so each is then sought again beside them.
        """
        found: list[_Indexes] = []
        while self._traits and len(found) < MOST_RULES and (best := self._best_rule(beside=found)):
            found.append(best)
        for place in range(len(found) - 1):
            others = found[:place] + found[place + 1 :]
            found[place] = self._best_rule(beside=others) or found[place]
        return [tuple(self._traits[index] for index in rule) for rule in found]

    def _best_rule(self, beside: list[_Indexes]) -> _Indexes:
        """Empty if no rule gains enough in the cases that these leave."""
        remaining = np.ones(self._terms.shape[1], bool)
        for rule in beside:
            remaining &= ~self._members_of(rule)
        partners: Ints = np.arange(len(self._traits))
        beam: list[_Indexes] = [()]
        best: _Rule | None = None
        for length in range(1, _MOST_COMPARISONS + 1):
            scored = self._extend(beam, partners, remaining)
            is_good = (scored.evidence >= self._least_evidence(length)) & (scored.gain > self._least_gain)
            if best is not None:
                is_good &= _improves_on(best, scored, length)
            for place, indexes in islice(_ranked(beam, partners, scored.gain, is_good), _MOST_TRIED):
                if self._each_tells(indexes, remaining):
                    best = _Rule(indexes, scored.gain[place], scored.wrong_per_right[place])
                    break
            beam = self._next_beam(beam, partners, scored)
            if not beam:
                break
            if len(partners) > _MOST_PARTNERS:
                partners = self._best_partners(scored)
        return () if best is None else best.indexes

    def _least_evidence(self, choices: int) -> float:
        return 1 + choices * _EVIDENCE_PER_CHOICE * math.log(len(self._traits) + 1)

    def _each_tells(self, rule: _Indexes, remaining: Mask) -> bool:
        """Whether each comparison picks out errors from among the cases that meet the others."""
        inside = _Totals(*self._terms @ (remaining & self._members_of(rule)))
        for index in rule:
            if len(rule) == 1 or self._traits[index].column in self._priced_columns:
                continue
            others = tuple(other for other in rule if other != index)
            around = _Totals(*self._terms @ (remaining & self._members_of(others)))
            outside = _Totals(*np.subtract(around, inside))
            odds_ratio = around.odds_ratio
            if inside.odds_ratio <= odds_ratio:
                return False
            if inside.misfit(odds_ratio) + outside.misfit(odds_ratio) < self._least_evidence(1):
                return False
        return True

    def _extend(self, beam: list[_Indexes], partners: Ints, remaining: Mask) -> _Scored:
        terms = np.concatenate([self._terms * (remaining & self._members_of(rule)) for rule in beam])
        sums = []
        for start in range(0, len(partners), _TRAITS_AT_ONCE):
            report_progress()
            sums.append(terms @ self._unpacked(partners[start : start + _TRAITS_AT_ONCE]).T.astype(float))
        by_rule = np.hstack(sums).reshape(len(beam), len(self._terms), len(partners))
        totals = _Totals(*by_rule.swapaxes(0, 1))
        sides = [_side_of(self._traits[partner]) for partner in partners]
        used_sides = [{_side_of(self._traits[index]) for index in rule} for rule in beam]
        is_new = np.array([[side not in used for side in sides] for used in used_sides])
        return _Scored(totals.evidence * is_new, totals.sure_gain, safe_divide(totals.cases, totals.errors) - 1)

    def _next_beam(self, beam: list[_Indexes], partners: Ints, scored: _Scored) -> list[_Indexes]:
        """The rules richest in errors, and those that gain most. Few of them differ only in their bounds."""
        chosen: dict[_Indexes, None] = {}
        for merit in (scored.evidence, scored.gain):
            alike: Counter[frozenset[object]] = Counter()
            for _, rule in _ranked(beam, partners, merit, scored.evidence > 0):
                likeness = frozenset(_likeness_of(self._traits[index]) for index in rule)
                if rule not in chosen and alike[likeness] < _MOST_ALIKE_IN_BEAM:
                    chosen[rule] = None
                    alike[likeness] += 1
                if alike.total() == _BEAM_WIDTH:
                    break
        return list(chosen)

    def _best_partners(self, singles: _Scored) -> Ints:
        """The most telling traits, and those of the score and the amounts, which may tell nothing alone."""
        is_priced = [trait.column in self._priced_columns for trait in self._traits]
        merit = np.where(is_priced, np.inf, singles.evidence[0])
        return np.sort(np.argsort(-merit, kind="stable")[:_MOST_PARTNERS])

    def _unpacked(self, indexes: Ints) -> Array:
        return np.unpackbits(self._bits[indexes], axis=1, count=self._terms.shape[1])

    def _members_of(self, rule: _Indexes) -> Mask:
        return np.asarray(self._unpacked(np.array(rule, int)).all(axis=0))


def _ranked(
    beam: list[_Indexes], partners: Ints, merit: Floats, wanted: Mask
) -> Iterator[tuple[tuple[int, int], _Indexes]]:
    """The wanted extensions of the beam, best first, each with its place in the arrays."""
    places = np.flatnonzero(wanted)
    for place in places[np.argsort(-merit.flat[places], kind="stable")]:
        shorter, partner = divmod(int(place), len(partners))
        yield (shorter, partner), tuple(sorted((*beam[shorter], int(partners[partner]))))


def _side_of(trait: Trait) -> object:
    """Two traits of one side make no pair, as a=1 and a=2, or a<1 and a<2."""
    return trait if trait.sign == "has" else (trait.column, trait.function, trait.sign)


def _likeness_of(trait: Trait) -> object:
    return trait if trait.sign == "=" else _side_of(trait)
