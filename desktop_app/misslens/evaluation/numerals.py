"""Numbers as people read and type them."""

import math
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)
_SECONDS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def amount(value: float) -> str:
    """A count or a cost: grouped, with at most two decimals, or three digits when it is small."""
    if isinstance(value, int):
        return f"{value:,}"
    if not math.isfinite(value):
        return exact(value)
    places = 2 if value == 0 or abs(value) >= 1 else 2 - math.floor(math.log10(abs(value)))
    return _trimmed(f"{_rounded(Decimal(repr(float(value) + 0.0)), places):,f}")


def money(value: float) -> str:
    """As `amount`, but 13.80 rather than 13.8."""
    return re.sub(r"(?<=\.\d)$", "0", amount(value))


def signed(value: float) -> str:
    return "0" if value == 0 else ("+" if value > 0 else "−") + amount(abs(value))


def percent(share: float) -> str:
    """Halves round up, and digits are added near 0% and 100% so that neither is shown falsely."""
    scaled = Decimal(repr(float(share))) * 100
    gap = min(abs(scaled), abs(100 - scaled))
    places = 0 if gap == 0 else max(1, min(10, 1 - gap.adjusted()))
    return f"{_rounded(scaled, places):f}%"


def coefficient(value: float) -> str:
    """Three decimals, or more where three would pass for a perfect 1."""
    number = Decimal(repr(float(value)))
    places = next((places for places in range(3, 10) if abs(_rounded(number, places)) != 1), 3)
    return f"{_rounded(number, places) + 0:f}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {coefficient(p)}"


def exact(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def brief(value: float) -> str:
    """A score to look at rather than to type back: six significant digits."""
    return exact(float(f"{value:.6g}"))


def counted(number: float, one: str, many: str = "") -> str:
    return f"{amount(number)} {one if number == 1 else many or one + 's'}"


def quoted(text: str, limit: int = 60) -> str:
    """A user's value inside a sentence."""
    shown = " ".join(text.split())
    return f"“{shown if len(shown) <= limit else shown[: limit - 1] + '…'}”"


def listed(values: Iterable[str], limit: int = 12) -> str:
    values = list(values)
    rest = f" and {len(values) - limit:,} more" if len(values) > limit else ""
    return ", ".join(quoted(value) for value in values[:limit]) + rest


def duration(seconds: float) -> str:
    """In its two largest units: 2 h 5 min."""
    sign, size = "−" if seconds < 0 else "", abs(seconds)
    if size < 60:
        return f"{sign}{amount(size)} s"
    large, name, small, part = next(
        step for step in ((86400, "d", 3600, "h"), (3600, "h", 60, "min"), (60, "min", 1, "s")) if size >= step[0]
    )
    whole, rest = divmod(int(size / small + 0.5), large // small)
    return f"{sign}{whole} {name}" + (f" {rest} {part}" if rest else "")


def read_duration(text: str) -> int | None:
    """Microseconds in text such as 15m or 1h 30m; None when it is no duration."""
    text = text.strip().lower()
    if text == "0":
        return 0
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        return None
    return round(sum(Decimal(size) * _SECONDS[unit[0]] for size, unit in re.findall(_DURATION_PART, text)) * 10**6)


def read_number(text: str) -> float:
    """A typed number: 1,234.5, 0,5 and 72% are read; a lone 1,234 is taken as this product prints it."""
    text = re.sub(r"\s", "", text).replace("−", "-")
    if text.endswith("%"):
        return float(Decimal(repr(read_number(text[:-1]))) / 100)
    grouped = re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    value = float(text.replace(",", "" if grouped else "."))
    if math.isnan(value):
        raise ValueError(text)
    return value
