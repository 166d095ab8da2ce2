"""A project's reviews, laid against today's data."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from misslens.analysis.keys import Keys
from misslens.analysis.loading import Loaded
from misslens.evaluation.audit import draw, shares
from misslens.evaluation.dataset import POSITIVE
from misslens.evaluation.evaluation import as_number, as_setting
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.review import SILENT, AuditSample, CaseReview, Reviewed, label_said
from misslens.evaluation.settings import Settings
from misslens.project.journal import Event, Key, Record, Review
from misslens.project.store import Project

MOST_AT_ONCE = 10_000


def keys_in(project: Project) -> list[Key]:
    """Every key that a book of this project will look up."""
    audit = project.journal.events("audit")[-1:]
    return [*project.journal.by_key, *(Key(scheme, text) for e in audit for scheme, text, _ in e.detail["cases"])]


class Book:
    """Each method that writes returns the uids of its records, by which they can be undone."""

    def __init__(self, project: Project, loaded: Loaded, keys: Keys) -> None:
        self.project, self.journal, self.loaded, self.keys = project, project.journal, loaded, keys
        self.reviews: dict[int, CaseReview] = {}
        self.unmatched: set[Key] = set()
        self._filed: dict[int, list[Key]] = defaultdict(list)
        self._audit: Event | None = None
        self.sample: AuditSample | None = None
        self.take(set(self.journal.by_key))

    def take(self, touched: Iterable[Key]) -> None:
        """Brings the book up to date after these keys changed."""
        touched = sorted(touched)
        for key, handle in zip(touched, self.keys.handles(touched), strict=True):
            if handle is None:
                (self.unmatched.add if self.journal.standing([key]) else self.unmatched.discard)(key)
                continue
            if key not in self._filed[handle]:
                self._filed[handle].append(key)
            if standing := self.standing(handle):
                self.reviews[handle] = self._summary(handle, standing)
            else:
                self.reviews.pop(handle, None)
        audit = next(reversed(self.journal.events("audit")), None)
        if audit is not self._audit:
            self._audit, self.sample = audit, self._sample(audit) if audit else None
        study = self.loaded.study
        self.reviewed = Reviewed(study.part, study.unit, self.reviews, len(self.unmatched), self.sample)

    def label(self, handle: int) -> int:
        return POSITIVE if handle < 0 else int(self.loaded.study.part.dataset.label[handle])

    def standing(self, handle: int) -> list[Review]:
        return self.journal.standing(self._filed.get(handle, ()))

    def history(self, handle: int) -> list[Review]:
        return self.journal.history(self._filed.get(handle, ()))

    def _summary(self, handle: int, standing: list[Review]) -> CaseReview:
        def said(review: Review) -> int:
            return label_said(review.verdict, self.label(handle) if review.label is None else review.label)

        labels = {said(review) for review in standing} - {SILENT}
        causes = list(dict.fromkeys(filter(None, map(self.journal.cause, standing))))
        verdicts = {review.verdict for review in standing} - {""}
        opinions = {r.reviewer: said(r) for r in self.journal.live(self._filed[handle]) if r.verdict}
        disputed = len(labels) > 1 or len(causes) > 1 or len(verdicts) > 1
        return CaseReview(
            min(labels) if len(labels) == 1 else SILENT, "".join(causes[:1]), disputed, (*opinions.items(),)
        )

    def _sample(self, audit: Event) -> AuditSample:
        detail = audit.detail
        handles = self.keys.handles(Key(scheme, text) for scheme, text, _ in detail["cases"])
        cases = tuple(zip(handles, (band for *_, band in detail["cases"]), strict=True))
        threshold = as_number(Settings().changed(threshold=detail["threshold"]).threshold or 0.0)
        return AuditSample(threshold, detail["seed"], tuple(detail["populations"]), cases)

    def write(self, records: Sequence[Record]) -> list[str]:
        self.take(self.project.append(records))
        return [record.uid for record in records]

    def review(self, handles: Sequence[int], who: str, **changes: str) -> list[str]:
        """Sets any of verdict, cause and note. This settles a dispute, since it replaces all that stands."""
        if len(handles) > MOST_AT_ONCE:
            raise Refusal(f"At most {MOST_AT_ONCE:,} cases can be tagged at once, and {len(handles):,} are selected.")
        records = []
        for handle, key in zip(handles, self.keys.of(handles), strict=True):
            standing = self.standing(handle)
            last = standing[-1] if standing else Review(key, who)
            kept = {"verdict": last.verdict, "cause": self.journal.cause(last), "note": last.note}
            if len(standing) > 1 or kept | changes != kept or (standing and last.reviewer != who):
                seen = self.label(handle) if "verdict" in changes or last.label is None else last.label
                fresh = Review(key, who, label=seen, replaces=tuple(review.uid for review in standing))
                records.append(replace(fresh, **(kept | changes)))  # type: ignore[arg-type]
        return self.write(records) if records else []

    def make_cause(self, who: str, name: str) -> list[str]:
        return self.write([Event("cause", who, {"name": name})])

    def rename_cause(self, who: str, old: str, new: str) -> list[str]:
        """Renaming to the name of another cause merges the two."""
        return self.write([Event("rename", who, {"old": old, "new": new})])

    def retract(self, who: str, uids: Sequence[str], *, redo: bool = False) -> None:
        self.write([Event("redo" if redo else "undo", who, {"uids": list(uids)})])

    def audit_event(self, who: str, threshold: float | None, size: int, bands: int, seed: int) -> Event:
        """A new sample of the unflagged, unlabelled cases, for `write`. This visits every row."""
        part = self.loaded.study.part
        if part.dataset.weight is not None:
            raise Refusal("An audit samples single cases, and these rows are weighted.", "Open them without --weight.")
        rows = part.unlabelled_below(part.rows.sweep.level(threshold))
        sample = draw(part.direction.turned(part.dataset.score[rows]), size, bands, seed)
        keys = self.keys.of([int(rows[place]) for place, _ in sample])
        detail = {
            "threshold": str(as_setting(threshold)),
            "seed": seed,
            "populations": [population for population, _ in shares(len(rows), size, bands)],
            "cases": [[*key, band] for key, (_, band) in zip(keys, sample, strict=True)],
        }
        return Event("audit", who, detail)

    def all_standing(self) -> list[tuple[Review, int | None]]:
        """Every review in force under today's cause names, oldest first, with its case's handle."""
        found: list[tuple[Review, int | None]] = [(r, handle) for handle in self.reviews for r in self.standing(handle)]
        found += [(review, None) for key in self.unmatched for review in self.journal.standing([key])]
        found.sort(key=lambda pair: (pair[0].time, pair[0].key))
        journal = self.journal
        return [(r if journal.cause(r) == r.cause else replace(r, cause=journal.cause(r)), at) for r, at in found]
