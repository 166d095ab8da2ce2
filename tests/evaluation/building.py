"""Datasets and evaluations made from plain lists, with no file."""

from collections import Counter
from dataclasses import replace

import numpy as np

from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.dataset import POSITIVE, UNKNOWN, Dataset, DetectorScores, IncidentLog, Times
from misslens.evaluation.data.detector import Detector, main_detector
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.labels.case_review import SILENT, CaseReview
from misslens.evaluation.labels.corrections import NewLabel
from misslens.evaluation.labels.misfits import NO_SINGLE_CASE, Misfits
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.prepared_data import prepare_data
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.settings.settings import Settings

SECOND = 1_000_000
"""In microseconds, the unit of `Times`."""
HOUR = 3600
DAY = 86_400
"""HOUR and DAY are in seconds, which the functions here take."""


def times(seconds):
    instant = np.asarray(seconds, np.int64) * SECOND
    return Times(instant, instant, None)


def grouping(name, texts):
    values, codes = np.unique(["", *map(str, texts)], return_inverse=True)
    return Grouping(name, codes[1:].astype(np.int16), tuple(map(str, values)))


def log(spans, entities=None, **more):
    """An incident log, from each incident's start and end in seconds."""
    starts = times([start for start, _ in spans])
    ends = times([end for _, end in spans])
    names = tuple(f"incident {number}" for number in range(len(spans)))
    return IncidentLog(names, starts, ends.instant, tuple(entities) if entities else None, **more)


def dataset(label, score, dtype=np.float64, **roles):
    """`roles` are fields of `Dataset`, or `seconds` for the times, or `compared` for a second detector's scores."""
    detectors = [DetectorScores(Detector("score"), np.array(score, dtype))]
    fields = {}
    for role, values in roles.items():
        if values is None:
            continue
        if role == "compared":
            detectors.append(DetectorScores(Detector("compared"), np.array(values, float)))
        elif role in ("weight", "cost_fp", "cost_fn"):
            fields[role] = np.array(values, float)
        elif role in ("incident", "entity", "query", "together", "cluster"):
            fields[role] = grouping(role, values)
        elif role == "seconds":
            fields["times"] = times(values)
        elif isinstance(values, list):
            fields[role] = np.array(values)
        else:
            fields[role] = values
    return Dataset(np.array(label, np.int8), tuple(detectors), **fields)


def read_with(data, settings):
    """The dataset as reading would give it under these settings."""
    main = main_detector(settings)
    lower_is_positive = settings.compare_direction == ("low",) if settings.compare_direction else main.lower_is_positive
    compared = [replace(main, score=name, name=name, lower_is_positive=lower_is_positive) for name in settings.compare]
    detectors = (main, *compared)
    pairs = zip(data.detectors, detectors, strict=False)
    return replace(data, detectors=tuple(replace(scores, detector=detector) for scores, detector in pairs))


def _options_that_read(data):
    """The options that would have given the dataset its roles."""
    options = {"score": "score"}
    if data.times is not None:
        options["time"] = "time"
    if data.log is None and data.ratings is None:
        options["label"] = "label"
    for role in ("incident", "entity", "query", "cluster", "weight"):
        if getattr(data, role) is not None:
            options[role] = role
    for role in ("cost_fp", "cost_fn"):
        if getattr(data, role) is not None:
            options[f"{role}_column"] = role
    if data.compared:
        options["compare"] = "compared"
    if data.log is not None:
        options["incidents"] = "log"
    if data.held_out is not None:
        options["split"] = "split"
        options["held_out_value"] = "test"
    return options


def evaluate(data, columns=(), second=None, **options):
    """`columns` are the groupings that slices can name, and `second` is the dataset of a held-out file."""
    settings = Settings().changed(**_options_that_read(data) | options)
    settings.check()
    held_out_file = None if second is None else read_with(second, settings)
    prepared = prepare_data(read_with(data, settings), held_out_file, settings)
    columns_by_name = {column.name: column for column in columns}
    return ScoredEvaluation(settings, analyse_thresholds(prepared, settings, columns_by_name.__getitem__))


def moved(evaluation, threshold, **more):
    """As the window does it: the same threshold analysis at another threshold."""
    settings = evaluation.settings.changed(threshold=threshold)
    return ScoredEvaluation(settings, evaluation.threshold_analysis, **more)


def asserting(label, evaluation, case):
    """A review that asserts this label, and so corrects the case if it has another."""
    own_label = POSITIVE if case.is_incident else evaluation.split.dataset.label[case.row]
    new_label = None if label in (SILENT, own_label) else NewLabel(max(label, UNKNOWN), "")
    return CaseReview(label, (), False, (), new_label=new_label)


def reviewed(evaluation, reviews, sample=None, unmatched=0):
    """A case may be given as just its row, and a review as just the label that it asserts."""
    full = {}
    for case, review in reviews.items():
        case_ref = case if isinstance(case, CaseRef) else CaseRef.of_row(case)
        full[case_ref] = review if isinstance(review, CaseReview) else asserting(review, evaluation, case_ref)
    misfits = Misfits(unmatched=Counter([NO_SINGLE_CASE] * unmatched), doubtful=Counter())
    return replace(
        evaluation,
        reviewed=ReviewedCases(evaluation.split, evaluation.settings.unit, full, misfits, sample),
    )


def warnings_of(evaluation):
    return {warning.code: warning.text for warning in result_warnings(evaluation)}


def binormal(generator, size, prevalence=0.3, distance=1.5):
    """Labels and unit normal scores, with the positives' mean higher by `distance`."""
    label = generator.random(size) < prevalence
    return label, generator.normal(size=size) + distance * label
