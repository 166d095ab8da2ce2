"""Pointing at a mistake in a condition, and guessing what was meant."""

from collections.abc import Iterable
from difflib import get_close_matches

from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.settings.conditions.tree import Place

_LONGEST_SHOWN = 120
_LONGEST_GUESSED = 80
_LEAST_CONTAINED = 3
_NAMES_LISTED = 30


class ConditionError(InputError):
    """A mistake in a condition. `problem` is short enough to stand under the field, in which `place` is underlined."""

    def __init__(self, problem: str, place: Place, nearest: str | None = None, detail: str = "") -> None:
        if nearest is not None:
            problem += f" Did you mean {quoted(nearest)}?"
        opening = f"In the condition {quoted(place.text, _LONGEST_SHOWN)}, at character {place.start + 1}:"
        super().__init__(f"{opening} {problem} {detail}".strip())
        self.problem = problem
        self.place = place
        self.nearest = nearest


class UnknownColumn(ConditionError):
    """A condition names a column that the data lacks."""

    def __init__(self, name: str, place: Place, names: Iterable[str]) -> None:
        names = list(dict.fromkeys(names))
        nearest = nearest_text(name, names)
        detail = "" if nearest else f"The columns are {quoted_list(names, _NAMES_LISTED)}."
        super().__init__(f"There is no column {quoted(name)}.", place, nearest, detail)
        self.name = name


def nearest_text(typed: str, known: Iterable[str]) -> str | None:
    """The known text that was probably meant, or None if none is close."""
    wanted = _letters_and_digits(typed)
    if not wanted or len(typed) > _LONGEST_GUESSED:
        return None
    by_letters: dict[str, str] = {}
    for text in known:
        if len(text) <= _LONGEST_GUESSED:
            by_letters.setdefault(_letters_and_digits(text), text)
    if wanted in by_letters:
        return by_letters[wanted]
    close = get_close_matches(wanted, by_letters, n=1, cutoff=0.7)
    if not close and len(wanted) >= _LEAST_CONTAINED:
        close = [letters for letters in by_letters if wanted in letters]
    return by_letters[close[0]] if close else None


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
