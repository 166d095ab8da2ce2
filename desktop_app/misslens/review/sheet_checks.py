"""The check that each row of a review sheet carries: what was sent, in letters that a spreadsheet leaves alone.

It needs nothing stored, so a sheet can come from a read-only project and go back to any copy of it. It says nothing
of the score, so a blind sheet stays blind.
"""

import base64
import json
import zlib
from typing import NamedTuple

from misslens.core.text import label_key
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE, UNKNOWN
from misslens.project.records import FIRST_RUN, CaseKey
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import key_text
from misslens.review.identity.row_keys import BY_ID

CHECK_COLUMN = "misslens_check"

_PREFIX = "ml1_"
"""It gives the version, and keeps the cell from looking like a number, a date or a formula."""
_CRC_BYTES = 4
_RUN_MARK_LENGTH = 8


def positive_label_values(loaded: LoadedData) -> tuple[str, ...]:
    """As `Review.positives` has them."""
    keys = {label_key(value.text) for value in loaded.labelling.values if value.meaning == POSITIVE}
    return tuple(sorted(keys))


def run_mark(run_id: str) -> str:
    """Empty for a project's first run, whose checks are thus as they were before there were runs."""
    return "" if run_id == FIRST_RUN else run_id[:_RUN_MARK_LENGTH]


class SentCase(NamedTuple):
    """A case as a sheet showed it."""

    id: str
    id_columns: tuple[str, ...]
    """The columns that the id came from. Empty for incidents and content keys, whose text tells their kind."""
    label: int
    positives: tuple[str, ...]
    """The label values that counted as positive."""
    run: str = ""
    """The `run_mark` of the run that the sheet was written from."""

    @classmethod
    def of(cls, key: CaseKey, label: int, positives: tuple[str, ...], run_id: str) -> "SentCase":
        id_columns = json.loads(key.scheme).get(BY_ID, ())
        return cls(key_text(key), tuple(id_columns), label, positives, run_mark(run_id))

    @classmethod
    def from_check(cls, check: str) -> "SentCase | None":
        """None if the text is not a check, or was changed."""
        try:
            packed = base64.urlsafe_b64decode(check.removeprefix(_PREFIX) + "==")
            # The check of a first run ends without a mark.
            case_id, id_columns, label, positives, *run = json.loads(packed[_CRC_BYTES:])
            mark = "".join(run)
            sent = cls(str(case_id), tuple(map(str, id_columns)), int(label), tuple(map(str, positives)), mark)
        except (ValueError, TypeError):
            return None
        is_intact = sent.check == check and sent.label in (POSITIVE, NEGATIVE, UNKNOWN)
        return sent if is_intact else None

    @property
    def check(self) -> str:
        content = json.dumps(self if self.run else self[:-1], separators=(",", ":")).encode()
        packed = zlib.crc32(content).to_bytes(_CRC_BYTES) + content
        return _PREFIX + base64.urlsafe_b64encode(packed).decode().rstrip("=")

    @property
    def id_key(self) -> CaseKey | None:
        """Its key, if it went by an id. The project may have named another id column since."""
        if not self.id_columns:
            return None
        return CaseKey(json.dumps({BY_ID: self.id_columns}), self.id)
