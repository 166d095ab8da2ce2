"""Files whose names differ only in their numbers, as each month's export does."""

import re
from collections.abc import Collection
from pathlib import Path

_NUMBER = re.compile(r"[0-9]+")
_NUMBER_WITH_SEPARATORS = re.compile(r"[-_ ]*[0-9]+[-_ ]*")


def in_same_series(first: Path, second: Path) -> bool:
    return _without_numbers(first) == _without_numbers(second)


def next_in_series(path: Path, but: Collection[Path] = ()) -> Path | None:
    """The file beside this one that has the next higher numbers in its name. It is a guess, for someone to confirm."""
    try:
        neighbours = list(path.parent.iterdir())
    except OSError:
        return None
    series = [other for other in neighbours if in_same_series(path, other) and other not in but]
    later = [other for other in series if _numbers(other) > _numbers(path)]
    return min(later, key=_numbers, default=None)


def _without_numbers(path: Path) -> str:
    return _NUMBER_WITH_SEPARATORS.sub("", path.name).casefold()


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(path.name)]
