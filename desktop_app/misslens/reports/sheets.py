"""The evaluation as tables of raw values, for CSV files and DataFrames. Most are the JSON, laid flat."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from misslens.analysis.exchange import SHEET_COLUMNS
from misslens.analysis.keys import shown
from misslens.evaluation.arrays import Ints
from misslens.evaluation.counts import CELLS, plain
from misslens.evaluation.episodes import time_text
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.incidents import Detection
from misslens.evaluation.metrics import NO_ALERTS, NO_CASES, NO_POSITIVES
from misslens.reading.words import name_key
from misslens.reports.dossier import Dossier
from misslens.reports.json_report import Json, as_json, strict
from misslens.reports.wording import rule_sentence

Sheet = Iterable[Sequence[Any]]
"""Column names, then rows."""
MOST_THRESHOLDS = 20_000
_FIGURES = ("figure", "value", "low", "high", "reason")
_OWN_FILES = ("held_out", "current", "what_if", "at_prevalence", "comparison", "agreement", "review", "audit")
_RATES = ("recall", "precision", "f1", "accuracy")
_REVIEW = ("verdict", "cause", "note", "reviewer", "time")


class Undefined:
    """A figure that has no value: words in a CSV file, and missing in a DataFrame."""

    def __init__(self, reason: str | None) -> None:
        self.reason = reason

    def __str__(self) -> str:
        return f"undefined ({self.reason})" if self.reason else "undefined"


def _figures(section: Json, prefix: str = "") -> Iterator[Sequence[Any]]:
    for key, value in section.items():
        if isinstance(value, dict) and tuple(value) == _FIGURES[1:]:
            figure = Undefined(None) if value["value"] is None else value["value"]
            yield prefix + key, figure, value["low"], value["high"], value["reason"]
        elif isinstance(value, dict):
            yield from _figures(value, "" if not prefix and key in ("counts", "metrics") else f"{prefix}{key}.")
        elif isinstance(value, list) and key != "delays_s":
            yield from _figures({str(place): item for place, item in enumerate(value, 1)}, f"{prefix}{key}.")
        elif value is not None and not isinstance(value, list):
            yield prefix + key, value, None, None, None
        elif key == "threshold":
            yield prefix + key, "none", None, None, None


def _summary(dossier: Dossier, found: Json) -> Sheet:
    apart = (*_OWN_FILES, "slices", "periods", "weak_slices", "warnings")
    found = {key: value for key, value in found.items() if key not in apart}
    if "retrieval" in found:
        found["retrieval"] = {key: value for key, value in found["retrieval"].items() if key != "by_query"}
    about = {"data": dossier.name, "decision": rule_sentence(dossier.evaluation)}
    provenance = {"sha256": dict(dossier.hashes), "settings": dossier.evaluation.settings.stated()}
    return [_FIGURES, *_figures(about | found | strict(provenance))]


def _thresholds(evaluation: Evaluation) -> Sheet:
    """Every distinct score while they are few, else a spread of them; each row is exact."""
    yield "threshold", *CELLS, *_RATES, "cost", "note"
    study, basis = evaluation.study, evaluation.basis
    if study is None or basis is None:
        return
    sweep, notes = basis.sweep, {study.best.threshold: "least cost"}
    notes[evaluation.threshold] = "in force, least cost" if evaluation.threshold in notes else "in force"
    scores = [ranked.score for ranked in (sweep.positives, sweep.negatives) if len(ranked.score) <= MOST_THRESHOLDS]
    levels = np.unique(np.concatenate([basis.curve.points.level, *scores]))
    thresholds = list(dict.fromkeys([*map(sweep.threshold, levels.tolist()), *notes]))
    levels = np.array([sweep.level(threshold) for threshold in thresholds])
    tally = sweep.tally(levels)
    costs = np.add(*evaluation.model.parts(tally))
    for index in np.argsort(levels, kind="stable")[::-1]:
        counts, threshold = tally.counts(index), thresholds[index]
        tp, fp, fn, tn = counts.cells
        rates = (
            top / bottom if bottom else Undefined(why)
            for top, bottom, why in (
                (tp, tp + fn, NO_POSITIVES),
                (tp, tp + fp, NO_ALERTS),
                (2 * tp, 2 * tp + fp + fn, "no alerts and no positives"),
                (tp + tn, counts.total, NO_CASES),
            )
        )
        yield (
            "none" if threshold is None else threshold,
            *counts.cells,
            *rates,
            plain(costs[index]),
            notes.get(threshold),
        )


_GROUP_COLUMNS = (*CELLS, *(n + end for n in (*_RATES, "prevalence") for end in ("", "_low", "_high")), "cost")


def _group(group: Json) -> list[Any]:
    cells = list(group["counts"].values())
    for name in (*_RATES, "prevalence"):
        metric = group["metrics"][name]
        cells += [
            Undefined(metric["reason"]) if metric["value"] is None else metric["value"],
            metric["low"],
            metric["high"],
        ]
    return [*cells, group["cost"]["total"]]


def _slices(slices: Json) -> Sheet:
    yield "column", "value", *_GROUP_COLUMNS
    yield from ([column, value, *_group(group)] for column, groups in slices.items() for value, group in groups.items())


def _periods(periods: Json) -> Sheet:
    changes = ("precision_change_from_prevalence", "precision_change_from_detector")
    yield "period", *_GROUP_COLUMNS, *changes, "unusual", "unlabelled_share"
    for name, one in periods.items():
        yield name, *_group(one), *one["precision_change"].values(), " ".join(one["unusual"]), one["unlabelled_share"]


def _queries(queries: Json) -> Sheet:
    rates = ("average_precision", "precision_at_top", "recall_at_top")
    yield "query", *rates, *CELLS, "never_retrieved"
    for name, query in queries.items():
        reasons = zip(rates, (NO_POSITIVES, NO_ALERTS, NO_POSITIVES), strict=True)
        figures = (Undefined(why) if query[rate] is None else query[rate] for rate, why in reasons)
        yield name, *figures, *query["counts"].values(), query["never_retrieved"]


def _incidents(detection: Detection) -> Sheet:
    yield "incident", "entity", "onset", "outcome", "delay_s"
    episodes = detection.incidents.episodes
    for index, (number, delay) in enumerate(zip(detection.incidents.numbers, detection.delays, strict=True)):
        seconds = plain(delay) if detection.timed and not math.isnan(delay) else None
        onset = time_text(int(episodes.onset_wall[number]))
        yield episodes.name(number), episodes.entity_name(number), onset, detection.outcome(index), seconds


def _records(records: list[Json], columns: Sequence[str]) -> Sheet:
    return [columns, *([record[column] for column in columns] for record in records)]


def _causes(evaluation: Evaluation) -> Sheet:
    shares = ([share.cause or "(unexplained)", share.misses, share.cost] for share in evaluation.causes)
    return [("cause", "misses", "cost"), *shares]


def _reviews(dossier: Dossier) -> Sheet:
    yield "id", *_REVIEW
    yield from ([shown(review.key), *(getattr(review, name) for name in _REVIEW)] for review, _ in dossier.reviews)


def _with_source(own: Sequence[str], source: Sequence[str]) -> list[str]:
    names, taken = list(own), set(map(name_key, own))
    spelled = set(map(name_key, source))
    for name in source:
        renamed = name
        while name_key(renamed) in taken or (renamed != name and name_key(renamed) in spelled):
            renamed = f"source_{renamed}"
        names.append(renamed)
        taken.add(name_key(renamed))
    return names


def _cases(dossier: Dossier) -> Sheet:
    assert dossier.analysis.loaded is not None
    yield _with_source(("id", "outcome", *_REVIEW), dossier.analysis.loaded.columns)
    for case in dossier.cases(dossier.errors_and_reviewed):
        yield case.id, case.standing.outcome, *map(case.said, _REVIEW), *case.cells


def review_sheet(dossier: Dossier, handles: Ints, *, blind: bool) -> Sheet:
    """To be filled in. A blind one leaves out the scores."""
    loaded = dossier.analysis.loaded
    assert loaded is not None
    shown_columns = [at for at, name in enumerate(loaded.columns) if not (blind and name in loaded.score_columns)]
    own = SHEET_COLUMNS if blind else (*SHEET_COLUMNS, "outcome")
    yield _with_source(own, [loaded.columns[at] for at in shown_columns])
    for case in dossier.cases(handles):
        yield *(case.id, "", "", "", "", case.standing.outcome)[: len(own)], *(case.cells[at] for at in shown_columns)


def sheets_of(dossier: Dossier) -> dict[str, Callable[[], Sheet]]:
    evaluation, found = dossier.evaluation, as_json(dossier.analysis, dossier.evaluation)
    sheets: dict[str, Callable[[], Sheet]] = {
        "summary": partial(_summary, dossier, found),
        "thresholds": partial(_thresholds, evaluation),
        "reviews": partial(_reviews, dossier),
        "warnings": partial(_records, found["warnings"], ("code", "text")),
    }
    sheets |= {name: partial(list, [_FIGURES, *_figures(found[name])]) for name in _OWN_FILES if name in found}
    if "slices" in found:
        sheets["slices"] = partial(_slices, found["slices"])
    if "periods" in found:
        sheets["periods"] = partial(_periods, found["periods"])
    if "retrieval" in found:
        sheets["queries"] = partial(_queries, found["retrieval"]["by_query"])
    if "weak_slices" in found:
        columns = ("sentence", "cell", "errors", "cases", "rate_elsewhere", "excess_cost", "p")
        sheets["weak_slices"] = partial(_records, found["weak_slices"]["findings"], columns)
    if evaluation.validation and (detection := evaluation.validation.detection):
        sheets["incident_outcomes"] = partial(_incidents, detection)
    if "review" in found:
        sheets["causes"] = partial(_causes, evaluation)
    if dossier.with_cases:
        sheets["cases"] = partial(_cases, dossier)
    return sheets
