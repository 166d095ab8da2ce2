"""Parsers for the values of settings. Each raises ValueError with what it wanted: "a number from 0 to 1"."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from misslens.core.formatting import format_amount, format_exact, format_exact_percent
from misslens.core.parsing import parse_duration, parse_number
from misslens.core.times import DAY
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

Parser = Callable[[Any], Any]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_JUST_BESIDE = re.compile(r"just (above|below) (.+)")
_SO_MANY_A_DAY = re.compile(r"([^%]+?)(?:/| per | a )\s*day")
LARGEST_AMOUNT = 1e18
PRACTICALLY_UNLIMITED = 1e9
"""An upper limit this high is mentioned only to someone who exceeds it."""

_SEPARATOR_NAMES = {character: name for name, character in SEPARATORS.items()}
_NEVER_SEPARATORS = '"\r\n\0'
_LONGEST_DURATION = 100 * 365 * DAY
_EXACT_INTEGER_LIMIT = 2**53
_MATRIX_CELLS = 4


def parse_texts(value: Any) -> tuple[str, ...]:
    """Takes one value or several, and drops repeats."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    return tuple(dict.fromkeys(str(item) for item in value))


def parse_renames(value: Any) -> tuple[str, ...]:
    renames = tuple(text.strip() for text in parse_texts(value))
    if not all("=" in rename[1:] for rename in renames):
        raise ValueError("written as NAME=OTHER, such as score=model_score")
    return renames


def parse_flag(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("true or false")
    return bool(value)


def choice_parser(choices: Sequence[str]) -> Parser:
    def parse(value: Any) -> str:
        choice = str(value).strip().lower()
        if choice not in choices:
            raise ValueError(" or ".join(choices))
        return choice

    return parse


def choices_parser(choices: Sequence[str]) -> Parser:
    def parse(value: Any) -> tuple[str, ...]:
        chosen = parse_texts(text.strip().lower() for text in parse_texts(value))
        if not set(chosen) <= set(choices):
            raise ValueError(f"one of {', '.join(choices)}")
        return chosen

    return parse


def number_parser(low: float, high: float, *, inclusive: bool) -> Parser:
    def parse(value: Any) -> float:
        number = _number_or_nan(value)
        if low < number < high:
            return number
        if inclusive and number in (low, high):
            return number
        is_too_large = number > high
        if high >= PRACTICALLY_UNLIMITED and not is_too_large:
            raise ValueError(f"a number of {format_amount(low)} or more")
        raise ValueError(_describe_range(low, high, inclusive=inclusive))

    return parse


def _describe_range(low: float, high: float, *, inclusive: bool) -> str:
    if inclusive:
        description = f"a number from {low} to {format_amount(high)}"
    else:
        description = f"a number above {low} and below {format_amount(high)}"
    if high == 1:
        description += ", or a percentage with its % sign"
    return description


def whole_number_parser(low: int) -> Parser:
    def parse(value: Any) -> int:
        number = _number_or_nan(value)
        if not (low <= number < _EXACT_INTEGER_LIMIT and number.is_integer()):
            raise ValueError(f"a whole number of {low} or more")
        return int(number)

    return parse


def parse_threshold(value: Any) -> Threshold:
    if str(value).strip().lower() == FLAG_NOTHING:
        return FLAG_NOTHING
    number = _number_or_nan(value)
    # This is how a threshold at a detection limit, such as >80, is shown.
    beside = _JUST_BESIDE.fullmatch(str(value).strip().lower())
    if beside:
        number = math.nextafter(_number_or_nan(beside[2]), math.inf if beside[1] == "above" else -math.inf)
    if math.isnan(number):
        raise ValueError("a number, or “none” to flag nothing")
    return number


def parse_counts(value: Any) -> tuple[float, ...]:
    cells = value.split(",") if isinstance(value, str) else value
    counts = tuple(_number_or_nan(cell) for cell in cells)
    all_in_range = all(0 <= count <= LARGEST_AMOUNT for count in counts)
    if len(counts) not in (0, _MATRIX_CELLS) or not all_in_range:
        raise ValueError("four numbers of 0 or more: TP,FP,FN,TN")
    return counts


def parse_capacity(value: Any) -> str:
    size_text, slash, period = str(value).lower().partition("/")
    size = _number_or_nan(size_text)
    if 0 <= size < math.inf and "%" not in size_text:
        if not slash:
            return format_exact(size)
        if period.strip() == "day":
            return f"{format_exact(size)}/day"
    raise ValueError("a number of false alarms, such as 200 or 20/day")


def parse_fixed_price(value: Any) -> float:
    """Whoever types 3% means a share of something, and not 0.03."""
    if "%" in str(value):
        raise ValueError("a fixed amount")
    price: float = number_parser(0, LARGEST_AMOUNT, inclusive=True)(value)
    return price


def parse_daily_limit(value: Any) -> str:
    daily = _SO_MANY_A_DAY.fullmatch(str(value).strip().lower())
    size = _number_or_nan(daily[1]) if daily else math.nan
    if not 0 <= size <= LARGEST_AMOUNT:
        raise ValueError("a number of alerts a day, such as 40/day")
    return f"{format_exact(size)}/day"


def parse_alert_budget(value: Any) -> float | str:
    """A number for all the data, or a text such as 40/day or 3%."""
    if "/" in str(value) or "day" in str(value).lower():
        return parse_daily_limit(value)
    if "%" in str(value):
        return _parse_share_of_cases(value)
    try:
        budget: float = number_parser(0, LARGEST_AMOUNT, inclusive=True)(value)
    except ValueError as wanted:
        raise ValueError(f"{wanted}, or so many a day, such as 40/day") from None
    return budget


def _parse_share_of_cases(value: Any) -> str:
    share = _number_or_nan(value)
    if not 0 <= share <= 1:
        raise ValueError("a share of the cases from 0% to 100%")
    return format_exact_percent(share)


def is_daily(limit: float | str | None) -> bool:
    return isinstance(limit, str) and limit.endswith("/day")


def daily_amount(limit: str) -> float:
    """The N of a limit that was parsed as N/day."""
    return float(limit.removesuffix("/day"))


def parse_duration_text(value: Any) -> str:
    """Keeps the duration as it was written, since reports quote it."""
    microseconds = parse_duration(str(value))
    if microseconds is None or microseconds > _LONGEST_DURATION:
        raise ValueError("a length of time such as 90s, 15m, 6h or 2d")
    return str(value).strip()


def parse_time_zone(value: Any) -> str:
    try:
        return ZoneInfo(str(value).strip()).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("a zone name such as Europe/Paris or UTC") from None


def parse_separator(value: Any) -> str:
    """Returns the separator's name if it has one, and else the character."""
    text = "tab" if value == "\\t" else str(value)
    character = SEPARATORS.get(text.lower(), text)
    if len(character) != 1 or character in _NEVER_SEPARATORS or not character.isascii():
        raise ValueError(f"one character, or {', '.join(SEPARATORS)}")
    return _SEPARATOR_NAMES.get(character, character)


def _number_or_nan(value: Any) -> float:
    try:
        return parse_number(str(value))
    except ValueError:
        return math.nan
