"""What a cell's text means, whatever its case, spacing or spelling."""

import re
import unicodedata
from decimal import Decimal

MISSING = ("", "na", "nan", "null", "n/a", "#n/a")
"""The ways to write a missing value, in lower case."""
DATABASE_NULL = r"\n"
"""The \\N of PostgreSQL, MySQL and Hive, in lower case."""
MISSING_MARKS = ("-", ".", DATABASE_NULL)
"""These mean a missing value too, but only among numbers and times: a label may well be a minus."""
YES = frozenset({"1", "true", "yes"})
NO = frozenset({"0", "false", "no"})
YES_OR_NO = YES | NO
PADDING = " \t\r\n\0\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
"""The invisible characters that may surround a value."""

_ODD_SPACE = re.compile("[\xa0\u2002-\u200a\u202f]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d{1,40}([.,]\d{0,40})?|[.,]\d{1,40})(e[+-]?\d{1,3})?")

_WRAPPER = r"(?:[a-z]+\.)*(?:tensor|array|devicearray|decimal|(?:b?float|u?int|bool)(?:\d+|_)?)\("
_PRINTED_VALUE = r"([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf)|nan|true|false)"
_KEYWORD_ARGUMENTS = r"(?:,\s*[a-z_]+=[^\n]*)?"
WRAPPED_VALUES = (
    rf"^\[*{_WRAPPER}[\[ ']*{_PRINTED_VALUE}[\] ']*{_KEYWORD_ARGUMENTS}\)\]*$",
    rf"^\[[\[ ]*{_PRINTED_VALUE}[\] ]*\]$",
    rf"^\({_PRINTED_VALUE},\)$",
)
"""One value as Python prints it, in lower case: tensor(0.46), [0.46] and (0.46,). These suit `re` and DuckDB."""
_WRAPPED_VALUE = re.compile("|".join(WRAPPED_VALUES))
_FORMULA_GUARD = re.compile(r"^'(?=[-+][\d.])")
_LIMIT_SIGN = re.compile(r"^([<>]=?|[≤≥]) *")

_SIGN_AND_CURRENCY = r"[-+−(]?[$€£¥]? ?"
_GROUPED_DIGITS = r"[.,]?\d[\d.,' \xa0\u202f]*(e[+-]?\d+)?"
_UNIT_OR_BRACKET = r" ?[%$€£¥)]?"
_FORMATTED_NUMBER = re.compile(f"{_SIGN_AND_CURRENCY}({_GROUPED_DIGITS}|inf(inity)?){_UNIT_OR_BRACKET}")

_STARTS_WITH_NUMERIC_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*"
_HAS_YEAR_AND_TIME = r".{3,20}\d{4}.{1,3}\d\d?:\d\d.*"
_DATE = re.compile(f"{_STARTS_WITH_NUMERIC_DATE}|{_HAS_YEAR_AND_TIME}")

_SPREADSHEET_ERROR = re.compile(r"#(REF|DIV/0|VALUE|NUM|NULL|SPILL|CALC)!|#NAME\?|#N/A|Err:\d{3}", re.IGNORECASE)

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def clean_text(text: str | None) -> str:
    """Removes the padding, and gives accented letters one Unicode form."""
    unpadded = (text or "").strip(PADDING)
    return unicodedata.normalize("NFC", unpadded)


def with_plain_spaces(text: str) -> str:
    """Turns no-break spaces and their kin into ordinary ones."""
    return text if text.isascii() else _ODD_SPACE.sub(" ", text)


def name_key(text: str) -> str:
    """A key that is equal for names that differ only in case or spacing."""
    return " ".join(clean_text(text).casefold().split())


def label_key(text: str | None) -> str:
    """A key that is equal for two spellings of one label, such as 1.0 and 1. It is empty for a missing label."""
    key = _unwrapped(name_key(text or "").replace("−", "-"))
    if _PLAIN_NUMBER.fullmatch(key):
        return _shortest_spelling(Decimal(key.replace(",", ".")))
    if key in MISSING:
        return ""
    return key


def _unwrapped(text: str) -> str:
    """The value in tensor(0.46) and the like, or behind the apostrophe that keeps -1.2 from being a formula."""
    # Hardly any cell is either, and opening a file asks this of thousands.
    if not text.endswith((")", "]")) and not text.startswith("'"):
        return text
    wrapped = _WRAPPED_VALUE.match(text)
    if wrapped:
        return wrapped[wrapped.lastindex or 0]
    return _FORMULA_GUARD.sub("", text)


def _shortest_spelling(number: Decimal) -> str:
    if number == int(number):
        return str(int(number))
    return f"{number:f}".rstrip("0")


def value_key(text: str) -> str:
    """Like `label_key`, for a column in which NA or null may be a value like any other."""
    return label_key(text) or name_key(text)


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def is_missing_number(text: str) -> bool:
    """Whether the text means a missing value in a column of numbers or times."""
    word = _unwrapped(text.strip(PADDING).lower())
    return word in MISSING or word in MISSING_MARKS


def is_spreadsheet_error(text: str) -> bool:
    """Whether the text is what a failed formula shows, such as #REF!."""
    return bool(_SPREADSHEET_ERROR.fullmatch(text))


def looks_like_number(text: str) -> bool:
    """Whether the text looks like a number: perhaps with grouped digits or a unit, in a wrapper, or as a limit."""
    number = _LIMIT_SIGN.sub("", _unwrapped(text.strip(PADDING).lower()))
    return bool(_FORMATTED_NUMBER.fullmatch(number))


def looks_like_limit(text: str) -> bool:
    """Whether the text is such as <15 or ≥80."""
    return bool(_LIMIT_SIGN.match(text.strip(PADDING))) and looks_like_number(text)


def looks_like_date(text: str) -> bool:
    """Whether the text looks like a date. It need not be a valid one."""
    return bool(_DATE.fullmatch(text.strip()))


def looks_like_data(text: str) -> bool:
    """Whether the text is a number, a date, a yes or a no: something that a column is rarely named."""
    return looks_like_number(text) or looks_like_date(text) or name_key(text) in YES_OR_NO


def name_words(name: str) -> list[str]:
    """Splits a name into words in lower case. `isFraud`, `is_fraud` and `Is fraud` all give is, fraud."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", name)
    return _WORD.findall(spaced.casefold())


def shortened(text: str, max_length: int) -> str:
    """Cuts text that is too long, and marks the cut with an ellipsis."""
    if len(text) <= max_length:
        return text
    return text[: max_length - 1] + "…"


def shortened_in_middle(name: str, max_length: int) -> str:
    """For names, which often differ only at the end, as fraud_model_2025_v1 and fraud_model_2025_v2 do."""
    if len(name) <= max_length:
        return name
    head_length = max_length // 2
    tail_length = max_length - head_length - 1
    return f"{name[:head_length]}…{name[len(name) - tail_length :]}"
