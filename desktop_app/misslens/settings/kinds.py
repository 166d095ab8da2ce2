"""The kinds of value that a setting can hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from misslens.settings import parsers


class Control(Enum):
    """The sort of control that a form shows for a value."""

    ENTRY = auto()
    PARAGRAPH = auto()
    LINES = auto()
    CONDITION = auto()
    FILE = auto()
    FILES = auto()
    CHECK_BOX = auto()
    PICKER = auto()
    EDITABLE_PICKER = auto()
    COLUMN_MENU = auto()


class FileNames(Enum):
    """The names from the open file that a picker lists."""

    COLUMNS = auto()
    SHEETS = auto()
    ID_COLUMNS = auto()
    """The main file's own, without those that a labels file adds."""
    LABEL_COLUMNS = auto()
    """Those of whichever file holds the labels."""
    LABELS_FILE_COLUMNS = auto()


@dataclass(frozen=True)
class ValueKind:
    """How a value is parsed, how it is written on the command line, and how it is edited in the window."""

    parse: parsers.Parser
    placeholder: str = ""
    """What stands for the value in --help."""
    control: Control = Control.ENTRY
    empty: Any = None
    """The default of a setting that names no other."""
    is_repeatable: bool = False
    """Whether the option is given once for each of several values."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The only values allowed, each with the window's words for it."""
    lists: FileNames | None = None


def one_of(*choices: str, shown_as: Mapping[str, str] | None = None) -> ValueKind:
    """`shown_as` has the window's words for those choices that do not speak for themselves."""
    titles = {choice: choice for choice in choices}
    titles.update(shown_as or {})
    return ValueKind(parsers.choice_parser(choices), "|".join(choices), Control.PICKER, choices=titles)


def some_of(*choices: str) -> ValueKind:
    return replace(TEXTS, parse=parsers.choices_parser(choices), placeholder="NAME")


def number(low: float, high: float, *, inclusive: bool = True) -> ValueKind:
    return ValueKind(parsers.number_parser(low, high, inclusive=inclusive), "N")


def whole_number(low: int) -> ValueKind:
    return ValueKind(parsers.whole_number_parser(low), "N")


FLAG = ValueKind(parsers.parse_flag, control=Control.CHECK_BOX, empty=False)

TEXT = ValueKind(str, "TEXT")
TEXTS = ValueKind(parsers.parse_texts, "VALUE", Control.LINES, empty=(), is_repeatable=True)
CONDITIONS = replace(TEXTS, placeholder="CONDITION", control=Control.CONDITION)
RENAMES = replace(TEXTS, parse=parsers.parse_renames, placeholder="NAME=OTHER")
PARAGRAPH = ValueKind(str, "TEXT", Control.PARAGRAPH)
SUGGESTED_NAME = ValueKind(str, "NAME", Control.EDITABLE_PICKER)
"""One of the setting's suggestions, or any other name."""

FILE = ValueKind(str, "FILE", Control.FILE)
FILE_LIST = replace(TEXTS, placeholder="FILE", control=Control.FILES)
SHEET = ValueKind(str, "NAME", Control.PICKER, lists=FileNames.SHEETS)
SEPARATOR = ValueKind(parsers.parse_separator, "CHAR")
COLUMN = ValueKind(str, "COL", Control.PICKER, lists=FileNames.COLUMNS)
COLUMNS = replace(TEXTS, placeholder="COL", control=Control.COLUMN_MENU, lists=FileNames.COLUMNS)
LABEL_COLUMN = replace(COLUMN, lists=FileNames.LABEL_COLUMNS)
ID_COLUMNS = replace(COLUMNS, lists=FileNames.ID_COLUMNS)
LABELS_FILE_COLUMNS = replace(COLUMNS, lists=FileNames.LABELS_FILE_COLUMNS)

AMOUNT = number(0, parsers.LARGEST_AMOUNT)
FIXED_PRICE = ValueKind(parsers.parse_fixed_price, "N")
SHARE = number(0, 1)
PARTIAL_SHARE = number(0, 1, inclusive=False)
THRESHOLD = ValueKind(parsers.parse_threshold, "X")
COUNTS = ValueKind(parsers.parse_counts, "TP,FP,FN,TN", empty=())
CAPACITY = ValueKind(parsers.parse_capacity, "N")
ALERT_BUDGET = ValueKind(parsers.parse_alert_budget, "N")
DAILY_LIMIT = ValueKind(parsers.parse_daily_limit, "N/day")

TIME = ValueKind(str, "TIME")
DURATION = ValueKind(parsers.parse_duration_text, "15m")
TIME_ZONE = ValueKind(parsers.parse_time_zone, "ZONE")
