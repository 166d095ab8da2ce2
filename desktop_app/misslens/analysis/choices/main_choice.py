"""Making a compared detector the main one. The one that was main is then compared with it."""

from misslens.analysis.choices.score_choice import ScoreChoice, load_with
from misslens.analysis.detector_options import Options, as_column, options_to_swap
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.reading.loading import LoadedData
from misslens.settings.current_policy import DETECTOR_SETTINGS
from misslens.settings.per_detector import Entry
from misslens.settings.threshold_value import Threshold


@visits_rows
def make_main(loaded: LoadedData, evaluation: ScoredEvaluation, name: str) -> ScoreChoice:
    """It keeps the threshold at which the ranking shows it. Reviews, labels and a pinned policy stay as they are."""
    row = None if evaluation.ranking is None else evaluation.ranking.named(name)
    if row is None or row.is_main:
        raise InputError(f"{quoted(name)} is not among the compared detectors.")
    settings = evaluation.settings
    options = _options_to_read(row) | options_to_swap(evaluation, name)
    options |= _without_what_is_inherited(options) | _threshold_options(row)
    if row.has_given_threshold:
        # Matched to the new main detector, it would no longer stand where it was seen to lose or win.
        threshold = evaluation.shortest(evaluation.threshold)
        options["compare_threshold"].append(Entry(evaluation.split.detector.name, str(threshold)).text)
    remark = f"{quoted(row.detector.title)} is now the main detector."
    if settings.is_ranking and settings.current is not None:
        # In a search the current policy is only a threshold, which would move to the new run.
        options["current"] = None
        remark += " The current threshold was the other run's, and is no longer pinned."
    reread = load_with(loaded, evaluation, options)
    if name_key(reread.settings.score or "") != name_key(options["score"]):
        raise InputError(f"{quoted(name)} cannot be the main detector of this data.", "Open its file instead.")
    return ScoreChoice(options, reread, remark)


def _options_to_read(row: RankedDetector) -> Options:
    settings = row.point.settings
    detector = as_column(row.detector)
    return dict.fromkeys(DETECTOR_SETTINGS) | {
        "score": detector.score,
        "confidence_of": detector.confidence_of,
        "lower_is_positive": detector.lower_is_positive,
        "strict": settings.strict,
    }


def _without_what_is_inherited(options: Options) -> Options:
    """Compared detectors are read like the main one anyway, and the copied command is shorter without it."""
    changes: Options = {}
    if not options["lower_is_positive"]:
        changes["compare_direction"] = _without_value(options["compare_direction"], "high")
    if not options["confidence_of"]:
        changes["compare_confidence_of"] = _without_value(options["compare_confidence_of"], "none")
    return changes


def _without_value(entries: list[str], value: str) -> list[str]:
    return [text for text in entries if Entry.read(text).value != value]


def _threshold_options(row: RankedDetector) -> Options:
    settings = row.point.settings
    options: Options = {}
    if settings.auto_threshold is not None:
        options["auto_threshold"] = row.point.split.parts.auto_threshold
    assert row.comparison is not None
    if settings.top is not None and row.point.threshold == row.comparison.first.threshold:
        return options
    if not row.comparison.match.is_by_rule:
        options["threshold"] = _as_shown(row)
    return options


def _as_shown(row: RankedDetector) -> Threshold:
    split = row.point.split
    if row.has_given_threshold:
        return row.point.threshold
    return with_fewest_digits(row.point.threshold, split.direction, split.rankings)
