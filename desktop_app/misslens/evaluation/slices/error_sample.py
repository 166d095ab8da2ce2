"""The cases in which one kind of error is searched for, and sets of them as bits."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, Mask
from misslens.evaluation.data.cases import Cases

MOST_ERRORS = 30_000
MOST_CORRECT = 70_000
_BITS_IN_A_WORD = 64

Bits = Array
"""A set of sampled cases, or one such set in each row. The errors fill the first words, and the others the rest."""


class ErrorCounts(NamedTuple):
    """The errors among some cases. Both are numbers, or both arrays."""

    errors: Any
    cases: Any

    @property
    def rate(self) -> Any:
        return self.errors / self.cases

    def without(self, part: "ErrorCounts") -> "ErrorCounts":
        return ErrorCounts(self.errors - part.errors, self.cases - part.cases)


@dataclass(frozen=True, eq=False)
class ErrorSample:
    """The positives, for misses, or the negatives, for false alarms. Where they are very many, some drawn at random.

    The errors and the correct cases are drawn apart, which changes no odds ratio and so leaves Fisher's test exact.
    """

    positions: Ints
    """Among all the cases, with the errors first. A case that counts as 3 may be there three times."""
    total: ErrorCounts
    correct_per_sampled: float
    """How many times more thinly the correct cases were drawn than the errors."""

    def rate_among_all(self, counts: ErrorCounts) -> float:
        """The error rate that these sampled cases stand for."""
        return float(counts.errors / (counts.errors + (counts.cases - counts.errors) * self.correct_per_sampled))

    def pack(self, members: Mask) -> Bits:
        errors, correct = np.split(members, [self.total.errors])
        return np.concatenate([_packed(errors), _packed(correct)])

    @property
    def error_words(self) -> int:
        return _words_for(self.total.errors)

    def count(self, bits: Bits) -> ErrorCounts:
        ones = np.bitwise_count(bits)
        return ErrorCounts(ones[..., : self.error_words].sum(-1, dtype=np.int64), ones.sum(-1, dtype=np.int64))


def sample_errors(cases: Cases, cell: str, cutoff: float, left_out: Mask | None = None) -> ErrorSample:
    """`cell` is "fn" or "fp". The same cases always give the same sample."""
    random = np.random.default_rng(0)
    is_error = cases.in_cell(cell, cutoff)
    is_correct = cases.in_cell("tp" if cell == "fn" else "tn", cutoff)
    if left_out is not None:
        is_error = is_error & ~left_out
        is_correct = is_correct & ~left_out
    if cases.is_sample and cases.weight is not None:
        # Only a case that was seen is evidence. What it stands for comes in when a slice is tested among all the cases.
        cases = replace(cases, weight=(cases.weight > 0).astype(float))
    errors = _draw(is_error, cases.weight, MOST_ERRORS, random)
    correct = _draw(is_correct, cases.weight, MOST_CORRECT, random)
    error_thinning = max(1, cases.total_weight(is_error) / MOST_ERRORS)
    correct_thinning = max(1, cases.total_weight(is_correct) / MOST_CORRECT)
    return ErrorSample(
        positions=np.concatenate([errors, correct]),
        total=ErrorCounts(len(errors), len(errors) + len(correct)),
        correct_per_sampled=correct_thinning / error_thinning,
    )


def _draw(members: Mask, weight: Floats | None, most: int, random: np.random.Generator) -> Ints:
    positions = np.flatnonzero(members)
    if weight is None:
        if len(positions) <= most:
            return positions
        return positions[np.sort(random.choice(len(positions), most, replace=False, shuffle=False))]
    repeats = weight[positions].astype(np.int64)
    if repeats.sum() > most:
        repeats = random.binomial(repeats, most / repeats.sum())
    return np.repeat(positions, repeats)


def _words_for(case_count: int) -> int:
    return -(-case_count // _BITS_IN_A_WORD)


def _packed(members: Mask) -> Bits:
    padded = np.zeros(_words_for(len(members)) * _BITS_IN_A_WORD, bool)
    padded[: len(members)] = members
    return np.packbits(padded).view(np.uint64)


def log_likelihood_ratio(inside: ErrorCounts, total: ErrorCounts) -> Any:
    """How much better two error rates, inside and outside, fit than one. It is 0 unless the inside is worse."""
    gain = _log_likelihood(inside) + _log_likelihood(total.without(inside)) - _log_likelihood(total)
    return np.where(inside.errors * total.cases > total.errors * inside.cases, gain, 0.0)


def _log_likelihood(counts: ErrorCounts) -> Any:
    from scipy.special import xlogy

    correct = counts.cases - counts.errors
    return xlogy(counts.errors, counts.errors) + xlogy(correct, correct) - xlogy(counts.cases, counts.cases)


def fisher_p(inside: ErrorCounts, total: ErrorCounts) -> float:
    """The chance of so many errors inside, if the errors fell at random."""
    from scipy.stats import hypergeom

    if inside.errors == 0:
        return 1.0
    return float(hypergeom.sf(inside.errors - 1, total.cases, total.errors, inside.cases))
