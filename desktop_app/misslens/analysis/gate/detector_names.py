"""A requirement may call a detector as the report does, or by its file, where the JSON has "score in v2.csv"."""

from misslens.analysis.gate.names import Keys
from misslens.evaluation.comparison.names import detectors_called
from misslens.evaluation.data.detector import Detector
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation

_SECTIONS_BY_DETECTOR = (("detectors",), ("retrieval", "runs"))


def with_detector_name(keys: Keys, evaluation: Evaluation) -> Keys:
    """The keys as the JSON has them. A name that fits several detectors stays as it is, and so finds nothing."""
    for section in _SECTIONS_BY_DETECTOR:
        depth = len(section)
        if keys[:depth] == section and len(keys) > depth:
            called = _called(keys[depth], _detectors(evaluation))
            if len(called) == 1:
                return (*section, called[0].name, *keys[depth + 1 :])
    return keys


def titles_under(keys: Keys, evaluation: Evaluation) -> dict[str, str]:
    """By name, what the report calls the detectors, if these keys lead to them."""
    if keys not in _SECTIONS_BY_DETECTOR:
        return {}
    return {detector.name: detector.title for detector in _detectors(evaluation)}


def _called(text: str, detectors: list[Detector]) -> list[Detector]:
    named = [detector for detector in detectors if detector.name == text]
    titled = [detector for detector in detectors if text in (detector.title, detector.title.partition(".")[0])]
    return named or titled or detectors_called(text, detectors)


def _detectors(evaluation: Evaluation) -> list[Detector]:
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    return [scores.detector for scores in evaluation.split.dataset.detectors]
