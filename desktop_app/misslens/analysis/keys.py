"""Between a case's place in today's data and the key that its reviews are filed under.

A row goes by its id while that is its alone, and otherwise by its content. A key that fits two rows fits none.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from misslens.analysis.loading import Loaded
from misslens.analysis.source_rows import fetch
from misslens.evaluation.arrays import Ints, Mask
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.review import incident_handle
from misslens.project.journal import Key
from misslens.reading.categories import id_hashes, id_text
from misslens.reading.database import literal
from misslens.reading.joins import occurrences
from misslens.reading.roles import guess_id, is_row_index

INCIDENT = json.dumps({"incident": []})
_INCIDENT_PREFIX = "incident: "
_CONTENT_KEY = re.compile(r"row-[0-9a-f]{20}-\d+")


def shown(key: Key) -> str:
    """As the id column of a review sheet has it."""
    return _INCIDENT_PREFIX + key.text if key.scheme == INCIDENT else key.text


def _repeated(hashes: Ints) -> Mask:
    ordered = np.sort(hashes)
    twice = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(twice):
        return np.zeros(len(hashes), bool)
    repeated: Mask = twice[np.minimum(np.searchsorted(twice, hashes), len(twice) - 1)] == hashes
    return repeated


class Keys:
    def __init__(self, loaded: Loaded) -> None:
        self._table, self._episodes = loaded.table, loaded.episodes
        table = self._table
        self.id_names = loaded.settings.id or tuple(filter(None, [guess_id(table)]))
        self._ids = [table.find(name) for name in self.id_names]
        self._content = [column for column in table.everything if not is_row_index(table, column)]
        self._id_scheme = json.dumps({"id": self.id_names})
        self._content_scheme = json.dumps({"row": [table.names[column] for column in self._content]})
        self._rows: dict[Key, int | None] = table.remembered(("keys",), dict)

    def prepare(self) -> None:
        """Does the work that visits every row, after which naming a case is instant."""
        self._table.hold(self._table.everything)
        if self._without_id().any():
            self._occurrences()

    def _without_id(self) -> Mask:
        def find() -> Mask:
            if not self._ids:
                return np.ones(self._table.database.rows(f"FROM {self._table.hold([0])} SELECT count(*)")[0][0], bool)
            hashes = id_hashes(self._table, self._ids)
            without: Mask = _repeated(hashes) | (hashes == 0)
            return without

        return self._table.remembered(("without id", tuple(self._ids)), find)

    def _occurrences(self) -> Ints:
        """Rows of identical content are told apart by their order alone."""

        def count() -> Ints:
            texts = ", ".join(map(self._table.trimmed, self._content))
            hashes = self._table.select([f"hash(concat_ws(chr(31), {texts}))"], self._content)[0]
            repeated, numbers = _repeated(hashes), np.zeros(len(hashes), np.int32)
            numbers[repeated] = occurrences(hashes[repeated])
            return numbers

        return self._table.remembered(("occurrences",), count)

    def _digest(self, columns: Sequence[int]) -> str:
        return f"'row-' || left(md5(concat_ws(chr(31), {', '.join(map(self._table.trimmed, columns))})), 20)"

    def of(self, handles: Sequence[int]) -> list[Key]:
        rows = [handle for handle in handles if handle >= 0]
        plain = [row for row in rows if not self._without_id()[row]]
        keys: dict[int, Key] = {}
        if plain:
            texts = fetch(self._table, plain, [id_text(self._table, self._ids)], self._ids)
            keys = {row: Key(self._id_scheme, text) for row, (text,) in zip(plain, texts, strict=True)}
        others = [row for row in rows if row not in keys]
        for row, (digest,) in zip(
            others, fetch(self._table, others, [self._digest(self._content)], self._content), strict=True
        ):
            keys[row] = Key(self._content_scheme, f"{digest}-{self._occurrences()[row] + 1}")
        self._rows.update({key: row for row, key in keys.items()})
        return [keys[handle] if handle >= 0 else self._incident_key(handle) for handle in handles]

    def _incident_key(self, handle: int) -> Key:
        assert self._episodes is not None
        return Key(INCIDENT, self._episodes.name(incident_handle(handle)))

    @cached_property
    def _incidents(self) -> dict[str, int | None]:
        handles: dict[str, int | None] = {}
        for number in range(len(self._episodes) if self._episodes is not None else 0):
            name = self._incident_key(incident_handle(number)).text
            handles[name] = None if name in handles else incident_handle(number)
        return handles

    def handles(self, keys: Iterable[Key]) -> list[int | None]:
        """None for a key that names no single case. A key not met before costs a pass over the rows."""
        keys, unknown = list(keys), defaultdict[str, set[str]](set)
        for key in keys:
            if key.scheme != INCIDENT and key not in self._rows:
                unknown[key.scheme].add(key.text)
        for scheme, texts in unknown.items():
            found = self._find(scheme, texts)
            self._rows.update({Key(scheme, text): found.get(text) for text in texts})
        return [self._incidents.get(key.text) if key.scheme == INCIDENT else self._rows[key] for key in keys]

    def _find(self, scheme: str, texts: set[str]) -> dict[str, int]:
        table, ((kind, names),) = self._table, json.loads(scheme).items()
        if kind == "id" and len(names) == len(self._ids) and not all(map(table.has, names)):
            names = self.id_names  # The id column was renamed, and the analyst has named the new one.
        if not all(map(table.has, names)):
            return {}
        columns = self._content if scheme == self._content_scheme else [table.find(name) for name in names]
        wanted = texts if kind == "id" else {text.rpartition("-")[0] for text in texts}
        name = id_text(table, columns) if kind == "id" else self._digest(columns)
        matches = f"(SELECT rowid AS place, {name} AS name FROM {table.hold(columns)}) WHERE name IN {_values(wanted)}"
        if kind == "id":
            return dict(
                table.database.rows(f"SELECT name, min(place) FROM {matches} GROUP BY name HAVING count(*) = 1")
            )
        numbered = (
            f"SELECT name || '-' || row_number() OVER (PARTITION BY name ORDER BY place) AS key, place FROM {matches}"
        )
        return dict(table.database.rows(f"FROM ({numbered}) WHERE key IN {_values(texts)}"))

    def parsed(self, texts: Sequence[str]) -> list[Key]:
        """The keys that the ids of a review sheet stand for."""
        keys = []
        for text in texts:
            if text.startswith(_INCIDENT_PREFIX):
                keys.append(Key(INCIDENT, text.removeprefix(_INCIDENT_PREFIX)))
            elif _CONTENT_KEY.fullmatch(text):
                keys.append(Key(self._content_scheme, text))
            elif self._ids or text in self._incidents:
                keys.append(Key(self._id_scheme if self._ids else INCIDENT, text))
            else:
                cause = f"The sheet names cases by id, but {self._table.name} has no id column."
                raise Refusal(cause, "Name one with --id, and save the project again.")
        return [
            Key(INCIDENT, key.text) if handle is None and key.text in self._incidents else key
            for key, handle in zip(keys, self.handles(keys), strict=True)
        ]


def _values(texts: Iterable[str]) -> str:
    return f"(SELECT unnest(CAST(CAST({literal(json.dumps(list(texts)))} AS JSON) AS VARCHAR[])))"
