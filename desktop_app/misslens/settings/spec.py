"""What is written down about a setting. Its option, API keyword, storage and control all follow from that."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.settings.kinds import ValueKind

_LONGEST_QUOTED_VALUE = 40


class Stage(IntEnum):
    """The earliest step that a change of a setting makes stale."""

    TABLE = 0
    CASES = 1
    POLICY = 2
    ANALYSIS = 3
    LIVE = 4


class ExclusiveGroup(Enum):
    """Settings that answer one question in different ways. Giving one of them clears the others."""

    THRESHOLD = auto()
    HELD_OUT_SOURCE = auto()
    INCIDENT_SOURCE = auto()
    DATE_ORDER = auto()
    FALSE_ALARM_COST = auto()
    MISS_COST = auto()
    LABELS_FILE = auto()
    LABEL_COLUMNS = auto()
    SCORE_MEANING = auto()
    SERIES = auto()


@dataclass(frozen=True)
class Need:
    """Settings of which one must be stated for another to work."""

    any_of: tuple[str, ...]
    is_refused: bool
    """Whether it is an error to leave it unmet. If not, there is a warning."""
    is_parent: bool
    """Whether the dependent setting is hidden while this is unmet, and is cleared when it ceases to be met."""

    def is_met(self, stated: Collection[str]) -> bool:
        return any(name in stated for name in self.any_of)

    @property
    def options(self) -> str:
        """The options that meet it, as in "--query or --qrels"."""
        return " or ".join(option_name(name) for name in self.any_of)


def refused_without(*any_of: str, is_parent: bool = True) -> Need:
    return Need(any_of, is_refused=True, is_parent=is_parent)


def unused_without(*any_of: str, is_parent: bool = True) -> Need:
    return Need(any_of, is_refused=False, is_parent=is_parent)


@dataclass(frozen=True)
class OwnDialog:
    """A dialog that holds a single setting, apart from the rest of its topic."""

    title: str
    intro: str


@dataclass(frozen=True)
class Term:
    """A control that continues another setting's row after a sign, so that the row reads as a formula."""

    row_of: str
    sign: str


@dataclass(frozen=True, kw_only=True)
class SettingSpec:
    """All that is known about one setting. `setting` says what each attribute means."""

    name: str = ""
    kind: ValueKind
    stage: Stage
    default: Any
    needs: Sequence[Need]
    excludes: ExclusiveGroup | None
    works_on_typed_matrix: bool
    help: str
    placeholder: str
    subject: str
    label: str
    hint: str
    suggestions: Mapping[str, str]
    opposite: str
    hidden_by: str | None
    term: Term | None
    own_dialog: OwnDialog | None
    has_own_control: bool

    @property
    def option(self) -> str:
        return option_name(self.name)

    def parse(self, value: Any) -> Any:
        """None and empty text stand for the default."""
        if value is None or (isinstance(value, str) and not value):
            return self.default
        try:
            return self.kind.parse(value)
        except ValueError as wanted:
            subject = self.subject or self.name.rstrip("_").replace("_", " ").capitalize()
            text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            given = quoted(text, _LONGEST_QUOTED_VALUE)
            raise InputError(f"{subject} must be {wanted}, not {given}.", f"Correct {self.option}.") from None

    def has_its_parents(self, stated: Collection[str]) -> bool:
        return all(need.is_met(stated) for need in self.needs if need.is_parent)


def setting(
    kind: ValueKind,
    stage: Stage,
    *,
    help: str,
    label: str,
    default: Any = None,
    needs: Sequence[Need] = (),
    excludes: ExclusiveGroup | None = None,
    works_on_typed_matrix: bool = False,
    placeholder: str = "",
    subject: str = "",
    hint: str = "",
    suggestions: Mapping[str, str] | None = None,
    opposite: str = "",
    hidden_by: str | None = None,
    term: Term | None = None,
    own_dialog: OwnDialog | None = None,
    has_own_control: bool = False,
) -> Any:
    """Declares a field of a topic's dataclass. The field's name is the option and the API keyword.

    help: its line in --help.
    label: the label of its control. For one that has its own control, how the window's messages refer to it.
    default: its value when it is not stated, if that is not the kind's empty value.
    needs: the other settings without which it is refused or unused.
    excludes: the group of settings that it displaces.
    works_on_typed_matrix: whether it can be used with --counts and no file.
    placeholder: what stands for its value in --help, if not the kind's usual word.
    subject: how the message about a bad value begins, if not with the setting's name.
    hint: what an empty control means, or an example.
    suggestions: values that its picker offers, each with the window's words for it.
    opposite: for a flag, the words for its being off. Its control is then a list of both, and no check box.
    hidden_by: a setting that hides its control.
    term: the row that its control continues, if it has none of its own.
    own_dialog: the dialog that holds it, if it is not on its topic's form.
    has_own_control: whether a page has a control made for it, so that it is on no form.
    """
    spec = SettingSpec(
        kind=kind,
        stage=stage,
        default=kind.empty if default is None else default,
        needs=needs,
        excludes=excludes,
        works_on_typed_matrix=works_on_typed_matrix,
        help=help,
        placeholder=placeholder or kind.placeholder,
        subject=subject,
        label=label,
        hint=hint,
        suggestions=suggestions or {},
        opposite=opposite,
        hidden_by=hidden_by,
        term=term,
        own_dialog=own_dialog,
        has_own_control=has_own_control,
    )
    return field(default=spec.default, metadata={"spec": spec})


class FormPlace(Enum):
    """Where the window shows a topic's form."""

    IMPORT_TAB = auto()
    DIALOG = auto()
    EMBEDDED = auto()
    """Inside a page or dialog that is made by hand."""
    NOWHERE = auto()
    """Each of the topic's settings has its own control or its own dialog."""


@dataclass(frozen=True)
class Topic:
    """How a group of settings is presented: as one group in --help, and as one form in the window."""

    title: str
    help_heading: str
    place: FormPlace
    intro: str = ""
    """The sentence at the top of its dialog."""
    also_shows: tuple[str, ...] = ()
    """Settings of other topics that its form repeats."""
    pairs: tuple[tuple[str, str], ...] = ()
    """Settings that share a row of its form, under the label of the first."""


class TopicSettings:
    """The base of the dataclasses that each hold the settings of one topic."""

    topic: ClassVar[Topic]


def specs_of(topic_settings: type[Any]) -> tuple[SettingSpec, ...]:
    """The specs of a topic's dataclass, each under its field's name."""
    return tuple(replace(entry.metadata["spec"], name=entry.name) for entry in fields(topic_settings))


def option_name(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")
