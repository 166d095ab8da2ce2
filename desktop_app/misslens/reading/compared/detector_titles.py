"""Calling detectors after their files, where their columns do not tell them apart."""

from collections import Counter
from dataclasses import replace

from misslens.core.text import name_key
from misslens.evaluation.comparison.names import file_names, file_of, split_column_in
from misslens.evaluation.data.dataset import DetectorScores
from misslens.reading.sources import DataSource
from misslens.settings.settings import Settings


def titled_after_files(
    detectors: tuple[DetectorScores, ...], source: DataSource, settings: Settings
) -> tuple[DetectorScores, ...]:
    """Search runs, and versions of one model, are all called "score". Those that share a file keep their names."""
    paths = [scores.detector.file or file_of(scores.detector.score, settings.compare_file) for scores in detectors]
    if not any(paths):
        return detectors
    main_file = str(source.path or source.name)
    name_by_path = file_names([main_file, *settings.compare_file])
    names = [name_by_path[path or main_file] for path in paths]
    columns = {_own_column(scores, name) for scores, name in zip(detectors, names, strict=True)}
    if not settings.query and (len(columns) > 1 or source.path is None):
        return detectors
    uses = Counter(names)
    return tuple(
        replace(scores, detector=replace(scores.detector, file_title=name)) if uses[name] == 1 else scores
        for scores, name in zip(detectors, names, strict=True)
    )


def _own_column(scores: DetectorScores, file_name: str) -> str:
    column = scores.detector.score or ""
    return name_key(split_column_in(column, file_name) or column)
