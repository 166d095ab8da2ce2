"""Whether chance could explain the difference between a detector and the main one."""

from misslens.core.formatting import format_amount, format_coefficient, format_p_value
from misslens.evaluation.comparison.area_differences import AreaDifference
from misslens.evaluation.comparison.judgement import Judgement
from misslens.evaluation.comparison.paired_tests import DiscordantCounts
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.significance import p_value_of, sure_sign
from misslens.reports.content.detectors.deciding_figure import FIGURE_NAMES
from misslens.reports.content.outcomes.side_by_side import signed_text
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.detector_names import quoted_name, short_name
from misslens.reports.content.words.wording import PENDING

_LONGEST_NAME = 24
_COUNTS = ("tp", "fp")
_PLACEMENT = "The counts may differ only because of where the two thresholds fell."
_BY_PLACEMENT = "Perhaps only from where the thresholds fell"
TESTS_LEGEND = (
    "Each row is against the main detector. A pair of counts is of the cases that only this one flags, and that only "
    "the main one does. Only the deciding figure allows for the number of detectors."
)


def paired_test_sentences(ranking: Ranking, other: RankedDetector) -> tuple[str, ...]:
    """The area comes first, since the others are counted after a pause and must not push it about."""
    compared = other.comparison
    assert compared is not None
    main_name = quoted_name(ranking, ranking.main, _LONGEST_NAME)
    other_name = quoted_name(ranking, other, _LONGEST_NAME)

    def discordance(subject: str, counts: DiscordantCounts, figure: str) -> str:
        only_main = f"{format_amount(counts.only_first)} by {main_name}"
        only_other = f"{format_amount(counts.only_second)} by {other_name}"
        result = "" if figure in _gaps_of_placement(other.judgement) else _test_result(counts.p)
        return f"{subject} by only one: {only_main} and {only_other}{result}."

    tests = [_area_difference(compared.roc_auc, other_name)]
    judgement = other.judgement
    if judgement is not None:
        tests.append(discordance("Positives caught", judgement.positives, "tp"))
        tests.append(discordance("False alarms raised", judgement.negatives, "fp"))
        if judgement.may_be_placement and not judgement.flags_alike:
            tests.append(_PLACEMENT)
    return tuple(filter(None, tests))


def brief_tests(other: RankedDetector) -> str:
    """The same in one line, for where the counts are in sight already. Only the verdict says which is better."""
    judgement = other.judgement
    if other.comparison is None or judgement is None:
        return PENDING
    positives = judgement.positives
    negatives = judgement.negatives
    area = other.comparison.roc_auc
    beyond_chance = []
    by_placement = []
    within_chance = []

    def add_gap(figure: str, p_value: float | None, *, is_more: bool) -> None:
        if p_value is None:
            return
        name = FIGURE_NAMES[figure]
        more, less = ("more", "fewer") if figure in _COUNTS else ("higher", "lower")
        gap = f"{more if is_more else less} {name}"
        if figure in _gaps_of_placement(judgement):
            by_placement.append(gap)
        elif p_value < ALPHA:
            beyond_chance.append(_with_p_value(gap, p_value))
        else:
            within_chance.append(_with_p_value(name, p_value))

    decision = judgement.decision
    if decision is not None and decision.by.figure not in _COUNTS:
        add_gap(decision.by.figure, p_value_of(decision.difference), is_more=(decision.difference.value or 0) > 0)
    add_gap("tp", positives.p, is_more=positives.only_second > positives.only_first)
    add_gap("fp", negatives.p, is_more=negatives.only_second > negatives.only_first)
    add_gap("roc_auc", area.p, is_more=(area.difference or 0) < 0)
    gaps = {"Beyond chance": beyond_chance, _BY_PLACEMENT: by_placement, "Within chance": within_chance}
    return " ".join(f"{reading}: {', '.join(figures)}." for reading, figures in gaps.items() if figures)


def _gaps_of_placement(judgement: Judgement | None) -> list[str]:
    """Counts whose intervals leave out zero, but whose tests allow for the thresholds' places and find nothing."""
    if judgement is None or not judgement.may_be_placement:
        return []
    return [figure for figure in _COUNTS if sure_sign(judgement.differences[figure])]


def _area_difference(area: AreaDifference, other_name: str) -> str:
    if area.difference is None:
        return ""
    if area.difference == 0:
        return "The two ROC areas are equal."
    gap = f"{format_coefficient(abs(area.difference))} {'lower' if area.difference > 0 else 'higher'}"
    return f"The ROC area of {other_name} is {gap}{_test_result(area.p)}."


def _test_result(p_value: float | None) -> str:
    if p_value is None:
        return ""
    reading = "beyond chance" if p_value < ALPHA else "within chance"
    return f", a gap {reading} ({format_p_value(p_value)})"


def paired_tests_table(ranking: Ranking) -> TableSpec:
    """The same for every other detector, a row each. `TESTS_LEGEND` explains it."""
    rows = []
    for row in ranking.rows:
        if row.comparison is None:
            continue
        judgement = row.judgement
        counts = ["", ""]
        if judgement is not None:
            counts = [_discordance_cell(judgement.positives), _discordance_cell(judgement.negatives)]
        rows.append([short_name(ranking, row, _LONGEST_NAME), *counts, _area_cell(row.comparison.roc_auc)])
    return TableSpec.from_rows(["Detector", "Caught by only one", "False alarms of only one", "ROC area"], rows)


def _discordance_cell(counts: DiscordantCounts) -> str:
    return _with_p_value(f"{format_amount(counts.only_second)} against {format_amount(counts.only_first)}", counts.p)


def _area_cell(area: AreaDifference) -> str:
    if area.difference is None:
        return ""
    return _with_p_value(signed_text(-area.difference, format_coefficient), area.p)


def _with_p_value(text: str, p_value: float | None) -> str:
    return text if p_value is None else f"{text} ({format_p_value(p_value)})"
