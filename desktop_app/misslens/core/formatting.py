"""Numbers, times and users' values as text for people to read."""

import math
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from misslens.core.arrays import Floats
from misslens.core.text import shortened_in_middle
from misslens.core.times import NO_TIME

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
"""Rounds as people do, and has enough digits for the largest float."""
_AMOUNT_DECIMALS = 2
_ALWAYS_WHOLE = 2.0**53
_LARGEST_EXPONENT = 308
_ROUNDING_NOISE = 1e-9
_COEFFICIENT_DECIMALS = 3
_MOST_COEFFICIENT_DECIMALS = 9
_FEWEST_STEPS_IN_AN_INTERVAL = 2
_SMALLEST_P_SHOWN = 0.001


class _TimeUnit(NamedTuple):
    """A unit in which durations are written."""

    symbol: str
    seconds: int


_DAY = _TimeUnit("d", 86_400)
_HOUR = _TimeUnit("h", 3600)
_MINUTE = _TimeUnit("min", 60)
_SECOND = _TimeUnit("s", 1)


def _as_decimal(value: float) -> Decimal:
    """The number as it prints, so that 2.675 rounds up although the nearest float lies just below it."""
    return Decimal(repr(float(value)))


def _without_negative_zero(value: float) -> float:
    return float(value) + 0.0


def _round_half_up(value: Decimal, decimals: int) -> Decimal:
    last_digit = Decimal(1).scaleb(-decimals)
    return value.quantize(last_digit, context=_HALF_UP)


def _strip_trailing_zeros(text: str) -> str:
    if "." not in text:
        return text
    return text.rstrip("0").rstrip(".")


def format_amount(value: float) -> str:
    """A count or a cost, in groups of thousands. It has at most two decimals or, below 1, three significant digits."""
    if isinstance(value, int):
        return f"{value:,}"
    if not math.isfinite(value):
        return format_exact(value)
    return _strip_trailing_zeros(_format_fixed(value, _amount_decimals(value)))


def format_amounts(*values: float) -> list[str]:
    """With the same decimals, as for the two ends of a ratio's interval."""
    decimals = _shared_decimals([_amount_decimals(value) for value in values])
    return [_format_fixed(value, decimals) if math.isfinite(value) else "∞" for value in values]


def _shared_decimals(wanted: list[int]) -> int:
    """The number that wants the most decimals gives up one, which still leaves it a digit. Whole numbers want none."""
    fewest = min((decimals for decimals in wanted if decimals), default=0)
    return max(fewest, max(wanted) - 1)


def _amount_decimals(value: float) -> int:
    if 0 < abs(value) < 1:
        return _AMOUNT_DECIMALS - math.floor(math.log10(abs(value)))
    return _AMOUNT_DECIMALS


def money_format(amounts: ArrayLike) -> Callable[[float], str]:
    """Writes amounts that are seen together, in a column or a sentence, with the same decimals.

    They have none when all are whole, and else two, or enough for three digits of the largest when it is below 1.
    """
    sizes = np.abs(np.asarray(amounts, float))
    sizes = sizes[sizes < _ALWAYS_WHOLE]
    largest = float(sizes.max(initial=0))
    decimals = _amount_decimals(largest)
    if 0 < largest < 1:
        while decimals > _AMOUNT_DECIMALS and _are_whole(sizes * 10.0 ** min(decimals - 1, _LARGEST_EXPONENT)):
            decimals -= 1
    elif _are_whole(np.round(sizes, _AMOUNT_DECIMALS)):
        decimals = 0
    return partial(_format_fixed, decimals=decimals)


def _are_whole(values: Floats) -> bool:
    return bool((np.abs(values - np.round(values)) < _ROUNDING_NOISE).all())


def _format_fixed(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return format_exact(value)
    rounded = _round_half_up(Decimal(value) if isinstance(value, int) else _as_decimal(value), decimals)
    return f"{rounded.copy_abs() if rounded.is_zero() else rounded:,f}"


def format_money(value: float) -> str:
    """An amount on its own: as `format_amount`, but 13.80 rather than 13.8."""
    return money_format([value])(value)


def format_percent(share: float) -> str:
    """A share as a percentage. Decimals are added near 0% and 100%, so that neither is shown falsely."""
    return format_percents(share)[0]


def format_exact_percent(share: float) -> str:
    """With every digit, so that it reads back as the same share."""
    return f"{Decimal(repr(share)).scaleb(2).normalize():f}%"


def format_percents(*shares: float) -> list[str]:
    """With the same decimals, as for the two ends of an interval."""
    percents = [_as_decimal(share) * 100 for share in shares]
    decimals = _shared_decimals([_percent_decimals(percent) for percent in percents])
    return [f"{_round_half_up(percent, decimals):f}%" for percent in percents]


def format_percent_ends(low: float, high: float) -> list[str]:
    """Of an interval."""
    ends = [_as_decimal(end) * 100 for end in (low, high)]
    return _to_the_width(ends, format_percents(low, high), unit="%")


def format_amount_ends(low: float, high: float) -> list[str]:
    """Of an interval."""
    texts = format_amounts(low, high)
    if not math.isfinite(low) or not math.isfinite(high):
        return texts
    return _to_the_width([_as_decimal(low), _as_decimal(high)], texts)


def format_coefficient_ends(low: float, high: float) -> list[str]:
    """Of an interval."""
    return _told_apart([_as_decimal(low), _as_decimal(high)], format_coefficients(low, high))


def _to_the_width(ends: list[Decimal], texts: list[str], unit: str = "") -> list[str]:
    """Drops the decimals beyond three digits of the width, which an end close to 0 would ask for."""
    width = ends[1] - ends[0]
    fewest = 1 if unit else _AMOUNT_DECIMALS
    most = max(fewest, 2 - width.adjusted())
    if not width or _decimals_of(texts[0], unit) <= most:
        return _told_apart(ends, texts, unit)
    return [f"{_round_half_up(end, most):,f}{unit}" for end in ends]


def _told_apart(ends: list[Decimal], texts: list[str], unit: str = "") -> list[str]:
    """Adds decimals until the width is a few steps of the last, so that no interval reads as 1.0–1.0."""
    width = ends[1] - ends[0]
    needed = -(width / _FEWEST_STEPS_IN_AN_INTERVAL).adjusted()
    if float(width) < _ROUNDING_NOISE or needed <= _decimals_of(texts[0], unit):
        return texts
    # Adding 0 turns -0.000 into 0.000.
    return [f"{_round_half_up(end, needed) + 0:,f}{unit}" for end in ends]


def _decimals_of(text: str, unit: str) -> int:
    return len(text.removesuffix(unit).partition(".")[2])


def _percent_decimals(percent: Decimal) -> int:
    """Enough decimals to show two digits of the distance from 0% or 100%, whichever is nearer."""
    distance = min(abs(percent), abs(100 - percent))
    # Fractional weights that are summed in two orders leave a whole a hair from 100%.
    if distance < _ROUNDING_NOISE:
        return 0
    return max(1, 1 - distance.adjusted())


def format_coefficient(value: float) -> str:
    """Three decimals, or more where three would pass for a perfect 1."""
    return format_coefficients(value)[0]


def format_coefficients(*values: float) -> list[str]:
    """With the same decimals, as for the two ends of an interval."""
    numbers = [_as_decimal(value) for value in values]
    decimals = max(map(_coefficient_decimals, numbers))
    # Adding 0 turns -0.000 into 0.000.
    return [f"{_round_half_up(number, decimals) + 0:f}" for number in numbers]


def _coefficient_decimals(number: Decimal) -> int:
    for decimals in range(_COEFFICIENT_DECIMALS, _MOST_COEFFICIENT_DECIMALS + 1):
        if abs(_round_half_up(number, decimals)) != 1:
            return decimals
    return _COEFFICIENT_DECIMALS


def format_p_value(p_value: float) -> str:
    if p_value < _SMALLEST_P_SHOWN:
        return f"p < {_SMALLEST_P_SHOWN}"
    return f"p = {format_coefficient(p_value)}"


def format_exact(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(_without_negative_zero(value)).removesuffix(".0")


def format_brief(value: float) -> str:
    """A score to look at rather than to type back: six significant digits."""
    return format_exact(float(f"{value:.6g}"))


def format_count(number: float, singular: str, plural: str = "") -> str:
    """A number with its noun, such as "3 rows". `plural` is needed only where adding an s would be wrong."""
    if number == 1:
        noun = singular
    elif plural:
        noun = plural
    else:
        noun = f"{singular}s"
    return f"{format_amount(number)} {noun}"


def format_duration(seconds: float) -> str:
    """A length of time in its two largest units, such as "2 h 5 min"."""
    sign = "−" if seconds < 0 else ""
    length = abs(seconds)
    if length < _MINUTE.seconds:
        return f"{sign}{format_amount(length)} {_SECOND.symbol}"
    if length < _HOUR.seconds:
        return sign + _format_in_two_units(length, _MINUTE, _SECOND)
    if length < _DAY.seconds:
        return sign + _format_in_two_units(length, _HOUR, _MINUTE)
    return sign + _format_in_two_units(length, _DAY, _HOUR)


def _format_in_two_units(seconds: float, large: _TimeUnit, small: _TimeUnit) -> str:
    in_small_units = int(seconds / small.seconds + 0.5)
    large_count, small_count = divmod(in_small_units, large.seconds // small.seconds)
    if small_count == 0:
        return f"{large_count} {large.symbol}"
    return f"{large_count} {large.symbol} {small_count} {small.symbol}"


def format_time(wall: int) -> str:
    """A wall-clock time in ISO form, with a fraction of a second only if it has one. A missing time is empty."""
    if wall == NO_TIME:
        return ""
    iso_text = str(np.datetime64(wall, "us"))
    return iso_text.replace("T", " ").removesuffix(".000000")


def quoted(text: str, limit: int = 60) -> str:
    """A user's value for use inside a sentence: in quotation marks, on one line, and at most `limit` characters."""
    return f"“{shortened_in_middle(' '.join(text.split()), limit)}”"


def quoted_list(values: Iterable[str], limit: int = 12) -> str:
    """The first `limit` values, quoted, and a count of the rest."""
    values = list(values)
    listed = ", ".join(quoted(value) for value in values[:limit])
    if len(values) <= limit:
        return listed
    return f"{listed} and {len(values) - limit:,} more"
