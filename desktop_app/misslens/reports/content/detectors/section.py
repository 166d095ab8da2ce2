"""The report's account of the detectors: the verdict for page one, and the section with the evidence."""

from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.comparison.ranking import Ranking
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.charts.detector_charts import DetectorCurves
from misslens.reports.content.charts.summary_chart import LeadPlot, lead_plot
from misslens.reports.content.detectors import verdict
from misslens.reports.content.detectors.group_tables import beyond_chance_sentence, differences_table
from misslens.reports.content.detectors.search_ranking import search_ranking_table
from misslens.reports.content.detectors.significance import TESTS_LEGEND, paired_test_sentences, paired_tests_table
from misslens.reports.content.detectors.tables import pair_table, ranking_table
from misslens.reports.content.document import Block, Figure, Table, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.groups import search_runs
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.words.detector_names import flagged_scores_text, quoted_name
from misslens.reports.content.words.wording import join_sentences
from misslens.settings.policy_parts import RuleKind

_FIGURE_INCHES = 2.5
_MOST_GROUPS = 10
_LONGEST_LISTED_NAME = 20


def detector_lead(evaluation: ScoredEvaluation) -> list[Block]:
    """For page one."""
    ranking = evaluation.ranking
    if ranking is None:
        return []
    where = "This is on the validation data." if evaluation.settings.has_held_out else ""
    if evaluation.retrieval is not None:
        leading = search_runs.leading_difference(search_runs.compared_differences(evaluation))
        sentence = Text(search_runs.search_verdict(leading), TextStyle.VERDICT)
        return build_blocks(sentence, join_sentences(search_runs.search_detail(leading), where))
    judged = verdict.detector_verdict(ranking, evaluation.settings)
    other = ranking.best_other
    owner = "Its threshold" if judged.detail else f"The threshold of {quoted_name(ranking, other)}"
    threshold = f"{owner} ({flagged_scores_text(evaluation, other)}) is set {other.how_set}."
    shared_cases = verdict.cases_in_common(evaluation, ranking)
    size = join_sentences(judged.sentence, verdict.interval_sentence(other), judged.detail)
    parts = evaluation.policy.parts
    has_rules = any(map(parts.conditions, RuleKind))
    with_rules = "Each detector has the policy's rules, and may rank otherwise without them." if has_rules else ""
    pages = _pages_sentence(evaluation, ranking)
    detail = join_sentences(size, pages, threshold, with_rules, judged.at_other_thresholds, shared_cases, where)
    return [Text(judged.headline, TextStyle.VERDICT), Text(detail)]


def _pages_sentence(evaluation: ScoredEvaluation, ranking: Ranking) -> str:
    """A cool-down can take away most of a gap in false alarms."""
    own, other = (evaluation.pages_of(row.point) for row in (ranking.main, ranking.best_other))
    if not evaluation.split.parts.cooldown or own is None or other is None:
        return ""
    name = quoted_name(ranking, ranking.best_other)
    return f"After the cool-down, {name} sends {format_count(other.total, 'page')} against {format_amount(own.total)}."


def detector_blocks(evaluation: Evaluation, *, with_charts: bool) -> list[Block]:
    """Two detectors stand side by side, with every figure. More get a row each."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.ranking is None:
        return []
    ranking = evaluation.ranking
    if evaluation.retrieval is not None:
        # The section on the queries sets each run against the main one.
        return build_blocks(search_ranking_table(evaluation, ranking)) if len(ranking.in_order) > 2 else []
    lead = join_sentences(
        verdict.thresholds_sentence(ranking),
        verdict.caveat_sentences(ranking),
        verdict.terms_sentences(evaluation, ranking),
    )
    tests: list[Block]
    if len(ranking.in_order) == 2:
        table = pair_table(evaluation, ranking, ranking.best_other)
        tests = [Text(join_sentences(*paired_test_sentences(ranking, ranking.best_other)))]
    else:
        table = ranking_table(evaluation, ranking, is_wide=False)
        tests = [note(TESTS_LEGEND), Table(paired_tests_table(ranking), len(ranking.in_order))]
    return build_blocks(
        lead,
        Table(table, table.size),
        _caught_alone_sentence(evaluation, ranking),
        _curves(evaluation, ranking) if with_charts else None,
        *_difference_blocks(evaluation, ranking),
        heading("Paired tests"),
        *tests,
    )


def _caught_alone_sentence(evaluation: ScoredEvaluation, ranking: Ranking) -> str:
    """Between two detectors, the tests give these counts."""
    if evaluation.differences is None or len(ranking.in_order) == 2:
        return ""
    counts = evaluation.differences.caught_alone
    phrases = [
        f"{format_amount(counts[row.name])} by {quoted_name(ranking, row, _LONGEST_LISTED_NAME)}"
        for row in ranking.rows
        if counts[row.name]
    ]
    return f"Caught by one detector alone: {', '.join(phrases) or 'none'}."


def _difference_blocks(evaluation: ScoredEvaluation, ranking: Ranking) -> list[Block]:
    """Of the detector that the verdict names."""
    differences = evaluation.differences
    if differences is None:
        return []
    other = ranking.best_other
    groupings = [(differences.misses_by_cause, "fn"), (differences.false_alarms_by_cause, "fp")]
    groupings += [(groups, "fn") for groups in differences.by_slice.values()]
    present = [(groups, cell) for groups, cell in groupings if groups is not None]
    if not present:
        return []
    tables = [
        Table(differences_table(each, ranking, other, cell, len(present)), _MOST_GROUPS) for each, cell in present
    ]
    findings = join_sentences(*dict.fromkeys(beyond_chance_sentence(each, other, len(present)) for each, _ in present))
    title = f"{quoted_name(ranking, other)} against {quoted_name(ranking, ranking.main)}, group by group"
    lead = findings or "Chance could explain each of these differences."
    return [heading(title), Text(lead), note("The largest differences come first."), *tables]


def _curves(evaluation: ScoredEvaluation, ranking: Ranking) -> Figure | None:
    counts = ranking.main.outcome.counts
    if not counts.positives or not counts.negatives:
        return None
    if is_for_a_paper(evaluation) and not evaluation.settings.costs_are_stated:
        # That section has their ROC curves.
        return None
    curves = DetectorCurves(evaluation, ranking)
    second_chart = curves.cost if evaluation.settings.costs_are_stated else curves.roc
    focus = ranking.best_other
    if lead_plot(evaluation) is LeadPlot.DETECTORS:
        return Figure((second_chart(ranking, focus),), _FIGURE_INCHES)
    return Figure((curves.precision_recall(ranking, focus), second_chart(ranking, focus)), _FIGURE_INCHES)
