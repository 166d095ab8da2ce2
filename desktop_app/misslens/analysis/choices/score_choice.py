"""Flagging by another column: how to read it, and where its threshold starts."""

from typing import Any, NamedTuple

from misslens.analysis.choices.direction import direction_question
from misslens.analysis.detector_options import as_compared, compared_in, options_to_compare
from misslens.analysis.plan import with_options
from misslens.core.errors import Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reading.loading import LoadedData, load_data
from misslens.settings.current_policy import DETECTOR_SETTINGS, SCALE_SETTINGS, current_settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


class ScoreChoice(NamedTuple):
    """The changes of settings that put another score in force, and the data as read under them."""

    options: dict[str, Any]
    loaded: LoadedData
    remark: str
    """What was decided for the analyst."""


def known_detectors(evaluation: ScoredEvaluation) -> dict[str, Detector]:
    """By column: the main file's detectors that are in use, whose reading is therefore settled."""
    detectors = [scores.detector for scores in evaluation.split.dataset.detectors]
    detectors.append(evaluation.prepared.current.validation.detector)
    return {detector.score: detector for detector in detectors if detector.score and detector.file is None}


@visits_rows
def choose_score(loaded: LoadedData, evaluation: ScoredEvaluation, column: str) -> ScoreChoice:
    """No number of the old scale carries over. A rule chooses again, and a default stays a default."""
    settings = evaluation.settings
    known = known_detectors(evaluation).get(column)
    options = _options_to_read(evaluation, column, known)
    remarks = []
    reread = load_with(loaded, evaluation, options)
    if known is None and direction_question(reread, heed_name=True) is not None:
        options["lower_is_positive"] = True
        reread = load_with(loaded, evaluation, options)
        remarks.append(f"Low scores of {quoted(column)} seem to be the suspicious ones.")

    current = evaluation.current
    pinned = current.policy if current is not None and current.split.detector.score == column else None
    if settings.threshold is FLAG_NOTHING:
        options["threshold"] = FLAG_NOTHING
    elif settings.threshold is not None and pinned is not None:
        options["threshold"] = pinned.threshold
        remarks.append("The threshold is the current policy's.")
    elif settings.threshold is not None:
        options["threshold"] = _threshold_for_as_many_alerts(evaluation, reread)
        remarks.append("The threshold is set to raise no more alerts than before.")
    if settings.auto_threshold is not None and settings.auto_threshold is not FLAG_NOTHING:
        if pinned is not None and pinned.parts.auto_threshold is not None:
            options["auto_threshold"] = pinned.parts.auto_threshold
            remarks.append("The automatic threshold is the current policy's.")
        else:
            options["auto_threshold"] = _on_new_scale(settings.auto_threshold, evaluation, reread)
            remarks.append("No more cases reach the automatic threshold than before.")
    return ScoreChoice(options, reread, " ".join(remarks))


def _options_to_read(evaluation: ScoredEvaluation, column: str, known: Detector | None) -> dict[str, Any]:
    settings = evaluation.settings
    options: dict[str, Any] = dict.fromkeys((*DETECTOR_SETTINGS, *SCALE_SETTINGS))
    options |= {"score": column, "strict": settings.strict}
    current = current_settings(settings)
    if current.score == column:
        options |= {name: getattr(current, name) for name in DETECTOR_SETTINGS}
    elif known is not None:
        options |= {"confidence_of": known.confidence_of, "lower_is_positive": known.lower_is_positive}
    if settings.auto_threshold is not None:
        options["auto_threshold"] = FLAG_NOTHING

    others = [other for other in compared_in(evaluation) if other.file is not None or other.score != column]
    former = as_compared(evaluation.split.detector, settings)
    was_compared = len(others) < len(compared_in(evaluation))
    if was_compared or former.file is not None:
        # The comparison would otherwise lose a detector, and a file's column leave the table with no way back to it.
        others.insert(0, former)
    if settings.compares_detectors:
        options |= options_to_compare(evaluation, others)
    return options


def load_with(earlier: LoadedData, evaluation: ScoredEvaluation, options: dict[str, Any]) -> LoadedData:
    try:
        return load_data(earlier.inputs, with_options(evaluation.settings, options), earlier)
    except Question as question:
        # Its answers are about the new score, which is not yet in force.
        choices = [(text, options | dict(answer)) for text, answer in question.choices]
        raise Question(question.cause, question.remedy, choices) from None


def _threshold_for_as_many_alerts(evaluation: ScoredEvaluation, reread: LoadedData) -> Threshold:
    if evaluation.split.parts.review_capacity is not None:
        # Once the days are full, the alerts that are reached say nothing of where the threshold is.
        return _on_new_scale(evaluation.threshold, evaluation, reread)
    return _loosest_threshold(reread.threshold_analysis.sweep, evaluation.outcome.counts.alerts)


def _on_new_scale(threshold: Threshold, evaluation: ScoredEvaluation, reread: LoadedData) -> Threshold:
    """The threshold that as many cases reach by the new score alone, or as nearly as its ties allow."""
    earlier = evaluation.sweep.bare
    return _loosest_threshold(reread.threshold_analysis.sweep.bare, earlier.counts(earlier.cutoff(threshold)).alerts)


def _loosest_threshold(sweep: Sweep, most_alerts: float) -> Threshold:
    cutoff = sweep.loosest_where(lambda counts: counts.alerts <= most_alerts)
    return with_fewest_digits(sweep.threshold(cutoff), sweep.direction, (*sweep.classes, *sweep.bare.classes))
