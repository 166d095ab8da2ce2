"""Columns whose names changed from one delivery of the data to the next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from misslens.core.errors import Choice, InputError, Question
from misslens.core.formatting import quoted, quoted_list
from misslens.core.text import name_key
from misslens.evaluation.comparison.names import file_of
from misslens.reading.engine.table import Table
from misslens.settings.conditions.parser import parse_condition
from misslens.settings.conditions.tree import comparisons_in
from misslens.settings.current_policy import current_settings
from misslens.settings.kinds import Control, FileNames
from misslens.settings.settings import SPECS, Settings

_MOST_OFFERED = 4
_MOST_NAMED = 12
_LEAST_LIKENESS = 0.5


def apply_renames(table: Table, renames: Iterable[str]) -> Table:
    """Each NAME=OTHER applies only to a table that lacks NAME, so that one setting serves every run."""
    for rename in renames:
        for name, other in _readings_of(rename):
            if other and table.has_column(other) and not table.has_column(name):
                table.rename(table.find_column(other), name)
                break
    return table


def _readings_of(rename: str) -> Iterator[tuple[str, str]]:
    """A name can hold an equals sign itself."""
    for place, character in enumerate(rename):
        if character == "=" and place:
            yield rename[:place].strip(), rename[place + 1 :].strip()


def ask_about_changed_columns(known: Table, table: Table, settings: Settings, conditions: Iterable[str] = ()) -> None:
    """Asks if a column in use has gone from `table`, and one that `known` lacks may have taken its place.

    `conditions` are those of the causes. A column that has only gone is left to whatever needs it.
    """
    new_names = [table.names[column] for column in table.written_columns if not known.has_column(table.names[column])]
    # A column that is already read under another name is spoken for.
    new_names = [name for name in new_names if not any(rename.startswith(f"{name}=") for rename in settings.renamed)]
    if not new_names:
        return
    answered = {name_key(rename.removesuffix("=")) for rename in settings.renamed}
    in_use = set(map(name_key, _names_in_use(settings, conditions, known.names)))
    for name in known.names:
        is_there = table.has_column(name) or file_of(name, settings.compare_file)
        if name_key(name) in in_use - answered and not is_there:
            raise _rename_question(name, new_names, known, table, settings)


def _names_in_use(settings: Settings, conditions: Iterable[str], columns: Sequence[str]) -> Iterator[str]:
    texts = [*conditions, *settings.slice]
    policies = [settings]
    with suppress(InputError):
        policies.append(current_settings(settings))
    for policy in policies:
        for setting, value in policy.stated().items():
            kind = SPECS[setting].kind
            values = value if kind.is_repeatable else [value]
            if kind.control is Control.CONDITION:
                texts += values
            elif kind.lists not in (None, FileNames.SHEETS):
                yield from values
    for text in texts:
        with suppress(InputError):
            yield from (comparison.column for comparison in comparisons_in(parse_condition(text, columns)))


def _rename_question(name: str, new_names: list[str], known: Table, table: Table, settings: Settings) -> Question:
    place = known.names.index(name)

    def likeness(new_name: str) -> float:
        """A renamed column tends to keep part of its name, or its place."""
        has_same_place = table.names.index(new_name) == place
        return SequenceMatcher(None, name_key(name), name_key(new_name)).ratio() + has_same_place / 2

    def answer(text: str, other: str) -> Choice:
        return text, {"renamed": (*settings.renamed, f"{name}={other}")}

    likeliest = sorted(new_names, key=likeness, reverse=True)
    choices = [answer(f"Read {quoted(other)} as {quoted(name)}", other) for other in likeliest[:_MOST_OFFERED]]
    cause = (
        f"{table.name} lacks the column {quoted(name)} of {known.name}, "
        f"and has {quoted_list(likeliest, _MOST_NAMED)} instead. Was it renamed?"
    )
    # A command is copied as it stands, so it names no column that is merely the least unlike.
    other = likeliest[0] if likeness(likeliest[0]) >= _LEAST_LIKENESS else "NEW_NAME"
    remedy = f'If so, give --renamed "{name}={other}". If it is gone, --renamed "{name}=".'
    return Question(cause, remedy, [*choices, answer("No, it is gone", "")])
