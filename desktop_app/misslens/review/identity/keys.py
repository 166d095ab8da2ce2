"""Translates between a case in today's data and the key that its reviews are filed under in a project."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.project.records import CaseKey, Review
from misslens.reading.earlier_reading import as_first_read
from misslens.reading.loading import LoadedData
from misslens.review.identity.case_evidence import CaseEvidence
from misslens.review.identity.incident_keys import INCIDENT_SCHEME, IncidentKeys
from misslens.review.identity.row_finder import RowFinder
from misslens.review.identity.row_keys import BY_CONTENT, ContentKey, RowKeys
from misslens.review.identity.timed_row_keys import TimedRowKeys
from misslens.review.identity.unscored_keys import UnscoredKeys

_INCIDENT_PREFIX = "incident: "
_CONTENT_SCHEME_START = f'{{"{BY_CONTENT}"'


def key_text(key: CaseKey) -> str:
    """The key as the id column of a review sheet has it."""
    if key.scheme == INCIDENT_SCHEME:
        return _INCIDENT_PREFIX + key.text
    return key.text


def goes_by_content(key: CaseKey) -> bool:
    """Such a key cannot come to name another case."""
    return key.scheme.startswith(_CONTENT_SCHEME_START)


class CaseKeys:
    """The keys of the rows and incidents of one loaded file."""

    def __init__(self, loaded: LoadedData, *, for_one_listing: bool = False) -> None:
        """For one listing it prepares less, and so visits the rows at each call."""
        self._table = loaded.table
        self._source = loaded.source
        self._spans = loaded.spans
        self._row_keys = TimedRowKeys(loaded) if for_one_listing else RowKeys(loaded.table, loaded.settings.id)
        self._unscored_keys = UnscoredKeys.of(loaded, self._row_keys)
        self._known_rows: dict[CaseKey, CaseRef | None] = loaded.table.cached(("keys", loaded.settings.id), dict)
        """Each row key that was filed or looked up, with None if it names no single row."""
        self.evidence = CaseEvidence(loaded, self._row_keys.id_names)

    @property
    def known_rows(self) -> dict[CaseKey, CaseRef | None]:
        """For the cache, which takes them from one opening to the next."""
        return self._known_rows

    @property
    def id_names(self) -> tuple[str, ...]:
        """The names of the id columns, whether given or guessed."""
        return self._row_keys.id_names

    @cached_property
    def _incident_keys(self) -> IncidentKeys:
        return IncidentKeys(self._spans, self._row_keys)

    @cached_property
    def _earlier_keys(self) -> RowKeys | None:
        """The keys that the first release gave these rows, if it spelled their cells or columns otherwise."""
        earlier = as_first_read(self._table, self._source)
        if earlier is None:
            return None
        id_names = tuple(earlier.names[column] for column in self._row_keys.id_columns)
        can_be_named = self._row_keys.id_is_named and all(earlier.names.count(name) == 1 for name in id_names)
        return RowKeys(earlier, id_names if can_be_named else ())

    @visits_rows
    def prepare(self) -> None:
        """Does and keeps all the work that visits every row, so that naming a case is instant from then on."""
        self._table.hold_for_browsing()
        self._prepare_row_keys()
        _ = self._incident_keys
        self.evidence.prepare()

    def _prepare_row_keys(self) -> None:
        self._row_keys.prepare()
        if self._unscored_keys is not None:
            self._unscored_keys.prepare()

    @visits_rows
    def hold_for(self, reviews: Iterable[Review]) -> None:
        """Reads the ids in one pass with the columns that these reviews' evidence is to be compared with."""
        names: set[str] = set()
        for review in reviews:
            if review.evidence is not None and review.evidence.version != self.evidence.version:
                names.update(review.evidence.digests)
        if names:
            self.evidence.hold(names, along_with=self._row_keys.id_columns)

    def for_filing(self, cases: Sequence[CaseRef]) -> list[CaseKey]:
        """The keys of these cases. They are remembered, so that finding their cases again visits no row."""
        keys = self.for_listing(cases)
        for key, case in zip(keys, cases, strict=True):
            if not case.is_incident:
                self._known_rows[key] = case
        return keys

    def for_listing(self, cases: Sequence[CaseRef]) -> list[CaseKey]:
        """The keys of these cases. They are not remembered, since an export may list millions."""
        key_by_row = self._row_keys.keys_of([case.row for case in cases if not case.is_incident])
        if self._unscored_keys is not None:
            key_by_row = self._unscored_keys.in_place_of(key_by_row)
        return [self._incident_keys.key_of(case) if case.is_incident else key_by_row[case.row] for case in cases]

    def find_cases(self, keys: Iterable[CaseKey]) -> list[CaseRef | None]:
        """None for a key that names no single case. A key not met before costs a pass over the rows."""
        keys = list(keys)
        self._look_up_new_row_keys(keys)
        if any(not self.is_current(key) and self._known_rows[key] is not None for key in keys):
            # These reviews are listed under today's keys, and the window's thread may be the one that asks.
            self._prepare_row_keys()
        return [self._known_case(key) for key in keys]

    def _look_up_new_row_keys(self, keys: Sequence[CaseKey]) -> None:
        new_texts_by_scheme = defaultdict[str, set[str]](set)
        for key in keys:
            if key.scheme != INCIDENT_SCHEME and key not in self._known_rows:
                new_texts_by_scheme[key.scheme].add(key.text)
        for scheme, texts in new_texts_by_scheme.items():
            row_by_text = RowFinder(self._row_keys).find_rows(scheme, texts)
            if len(row_by_text) < len(texts) and self._earlier_keys is not None:
                row_by_text |= RowFinder(self._earlier_keys).find_rows(scheme, texts - row_by_text.keys())
            for text in texts:
                row = row_by_text.get(text)
                # A row that an engine counted can look like a case, but stands for many.
                counted = self._table.counted
                if row is not None and counted is not None and row >= counted.rows.whole:
                    row = None
                self._known_rows[CaseKey(scheme, text)] = None if row is None else CaseRef.of_row(row)

    def _known_case(self, key: CaseKey) -> CaseRef | None:
        if key.scheme == INCIDENT_SCHEME:
            return self._incident_keys.find(key.text)
        return self._known_rows[key]

    def is_current(self, key: CaseKey) -> bool:
        """Whether a sheet that shows this key would be read back to it."""
        return key.scheme in (INCIDENT_SCHEME, self._row_keys.id_scheme, self._row_keys.content_scheme)

    def parse_sheet_ids(self, ids: Sequence[str]) -> list[CaseKey]:
        """The key that each id of a review sheet stands for: its first reading that names a case, or else its first."""
        content_schemes = self._content_schemes()
        readings_by_id = [self._readings(text, content_schemes) for text in ids]
        all_readings = []
        for readings in readings_by_id:
            all_readings.extend(readings)
        case_by_key = dict(zip(all_readings, self.find_cases(all_readings), strict=True))

        keys = []
        for readings in readings_by_id:
            fitting = [key for key in readings if case_by_key[key] is not None]
            keys.append(fitting[0] if fitting else readings[0])
        return keys

    def _content_schemes(self) -> list[str]:
        """Today's, and then those of the stored keys: a sheet may be older than a column that the data has gained."""
        # The keys are copied first, because another thread may add to them.
        known_schemes = {key.scheme for key in list(self._known_rows)}
        stored_schemes = sorted(scheme for scheme in known_schemes if scheme.startswith(_CONTENT_SCHEME_START))
        unscored_schemes = [] if self._unscored_keys is None else [self._unscored_keys.scheme]
        return [self._row_keys.content_scheme, *unscored_schemes, *stored_schemes]

    def _readings(self, text: str, content_schemes: Sequence[str]) -> list[CaseKey]:
        """The keys that an id could stand for, the likeliest first."""
        if text.startswith(_INCIDENT_PREFIX):
            return [CaseKey(INCIDENT_SCHEME, text.removeprefix(_INCIDENT_PREFIX))]
        if ContentKey.parse(text) is not None:
            return [CaseKey(scheme, text) for scheme in content_schemes]
        if self._row_keys.id_columns:
            return [CaseKey(self._row_keys.id_scheme, text), CaseKey(INCIDENT_SCHEME, text)]
        if self._spans is not None:
            return [CaseKey(INCIDENT_SCHEME, text)]
        raise InputError(
            f"The sheet names cases by id, but {self._table.name} has no id column.",
            "Name one with --id, and save the project again.",
        )


def first_ids(loaded: LoadedData, cases: CaseRefs, most: int) -> tuple[str, ...]:
    """As a review sheet has them. Without cases it reads nothing, so the tables may be closed."""
    if not len(cases):
        return ()
    keys = CaseKeys(loaded).for_listing(list(cases.select(slice(most))))
    return tuple(map(key_text, keys))
