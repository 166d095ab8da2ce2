"""From files and settings to a study, redoing only the steps that a change made stale."""

from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from misslens.evaluation.choice import default_threshold
from misslens.evaluation.episodes import Episodes
from misslens.evaluation.grouping import Grouping
from misslens.evaluation.parts import Parts, parts_of
from misslens.evaluation.settings import FILES, RULES, Settings, Stage
from misslens.evaluation.study import Study, study_of
from misslens.reading import limits
from misslens.reading.categories import grouping_of, read_slices
from misslens.reading.database import tick
from misslens.reading.datasets import read_dataset
from misslens.reading.inputs import TREC_FILLERS, Inputs, Opened
from misslens.reading.joins import LISTED
from misslens.reading.labels import Labelling
from misslens.reading.table import Table
from misslens.reading.words import name_key, name_words

_DETECTOR = {"score", "prob", "proba", "probability", "confidence", "logit", "rank", "pred", "prediction", "predicted"}
_HELD_OUT_IGNORES = ("compare", "compare_file", "slice", "cross")


@dataclass(frozen=True, eq=False)
class Loaded:
    inputs: Inputs
    opened: Opened
    settings: Settings
    """With guessed roles filled in."""
    labelling: Labelling
    study: Study

    @property
    def table(self) -> Table:
        return self.opened.table

    @property
    def path(self) -> Path | None:
        """None for a DataFrame."""
        return self.inputs.data if isinstance(self.inputs.data, Path) else None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "DataFrame"

    @property
    def files(self) -> list[Path]:
        others = [Path(path) for name in FILES if (path := getattr(self.settings, name))]
        return [self.path, *others] if self.path else others

    @property
    def episodes(self) -> Episodes | None:
        return _episodes(self.study.parts)

    @property
    def columns(self) -> tuple[str, ...]:
        """Of the table, and then those that only the incident log has."""
        log = self.study.part.dataset.log
        return self.table.names + tuple(name for name in (log.columns if log else ()) if not self.table.has(name))

    @property
    def score_columns(self) -> set[str]:
        """What a reviewer must not see to be blind to the detector."""
        table, settings = self.table, self.settings
        named = {name_key(name) for name in (settings.score, settings.compare, settings.confidence_of) if name}
        return {name for name in table.names if name_key(name) in named or _DETECTOR & set(name_words(name))}

    @property
    def filler_columns(self) -> set[str]:
        """Columns of a TREC run and its judgements that say nothing about a case."""
        return {*TREC_FILLERS, LISTED} if self.settings.qrels else set()

    def grouping(self, name: str) -> Grouping:
        return _grouping(self.table, self.study.parts, self.settings, name)

    def serves(self, settings: Settings) -> bool:
        """Whether these settings can be evaluated without visiting the rows."""
        return settings.key(Stage.STUDY) == self.settings.key(Stage.STUDY)

    def without_rule(self) -> "Loaded":
        """Instant, so that a threshold chosen by rule can be dragged away without a pause."""
        if not self.settings.has_rule:
            return self
        settings = self.settings.changed(**dict.fromkeys(RULES))
        proposed = float(settings.top) if settings.top else default_threshold(self.study.part.rows.sweep)
        return replace(self, settings=settings, study=replace(self.study, proposed=proposed, rival_proposed=None))


def load(inputs: Inputs, settings: Settings, earlier: Loaded | None = None) -> Loaded:
    has_its_time = settings.time or not settings.period
    same_cases = earlier and earlier.inputs is inputs and earlier.settings.key(Stage.CASES) == settings.key(Stage.CASES)
    if earlier and same_cases and has_its_time:
        settings.check()
        opened, labelling, parts = earlier.opened, earlier.labelling, earlier.study.parts
    else:
        opened = inputs.open(settings)
        settings = opened.settings
        settings.check()
        try:
            labelling, parts = _read(inputs, opened)
        except MemoryError:
            raise limits.out_of_memory(opened.table.name) from None
    tick()
    grouping = partial(_grouping, opened.table, parts, settings)
    return Loaded(
        inputs, opened, settings, labelling, study_of(parts, settings, grouping, earlier.study if earlier else None)
    )


def _read(inputs: Inputs, opened: Opened) -> tuple[Labelling, Parts]:
    settings, read, second = opened.settings, read_dataset(inputs, opened), None
    if settings.held_out:
        plain = replace(settings, **{f.name: f.default for f in fields(settings) if f.name in _HELD_OUT_IGNORES})  # type: ignore[arg-type]
        second = read_dataset(inputs, inputs.open(plain, held_out=True)).dataset
    tick()
    return read.labelling, parts_of(read.dataset, second, settings)


def _episodes(parts: Parts) -> Episodes | None:
    incidents = parts.validation.incidents
    return None if incidents is None else incidents.episodes


def _grouping(table: Table, parts: Parts, settings: Settings, name: str) -> Grouping:
    """A column that only the incident log has describes each incident's rows too."""
    log, episodes = parts.validation.dataset.log, _episodes(parts)
    if log is not None and episodes is not None and not table.has(name):
        for column, texts in log.columns.items():
            if name_key(column) == name_key(name):
                found = grouping_of(column, np.arange(len(texts)), texts)
                return replace(found, codes=np.append(found.codes, 0)[episodes.owner], incident_codes=found.codes)
    return read_slices(table, table.find(name, "slice"), settings.decimal)
