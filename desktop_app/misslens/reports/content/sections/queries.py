"""The report's section on the queries: what got worse between two runs, and then the main run alone."""

from misslens.core.formatting import quoted
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG, SearchDifference
from misslens.reports.content import findings
from misslens.reports.content.detectors.group_tables import differences_table
from misslens.reports.content.document import Block, Table, build_blocks, heading, note
from misslens.reports.content.examples.queries import worse_query_blocks
from misslens.reports.content.groups import search_runs
from misslens.reports.content.groups.tables import queries_table
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary.metrics import leads_with_queries
from misslens.reports.content.summary.search import compared_on_page_one
from misslens.reports.content.words.wording import join_sentences

_MOST_DIFFERENCES = 60
_MOST_BESIDE_A_COMPARISON = 10


def query_blocks(report: ReportData, evaluation: ScoredEvaluation) -> list[Block]:
    retrieval = evaluation.retrieval
    if retrieval is None:
        return []
    differences = search_runs.best_first(search_runs.search_differences(evaluation))
    if not differences:
        return build_blocks(_means(evaluation, retrieval), queries_table(retrieval))
    blocks = [*_cause_blocks(evaluation), *worse_query_blocks(report)]
    for difference in differences:
        blocks += _comparison_blocks(evaluation, difference)
    main_name = evaluation.split.detector.title if evaluation.comparisons else differences[0].second_name
    return blocks + build_blocks(
        heading(f"The hardest queries for {quoted(main_name)}"),
        _means(evaluation, retrieval),
        Table(queries_table(retrieval), _MOST_BESIDE_A_COMPARISON),
    )


def _means(evaluation: ScoredEvaluation, retrieval: QueryResults) -> str:
    """Only what page one leaves unsaid."""
    return findings.unjudged(retrieval) if leads_with_queries(evaluation) else findings.retrieval(evaluation)


def _cause_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """The section on the misses has the main run's only, and so lacks the causes of what another run lost."""
    ranking = evaluation.ranking
    by_cause = None if evaluation.differences is None else evaluation.differences.misses_by_cause
    if ranking is None or by_cause is None:
        return []
    tables = [differences_table(by_cause, ranking, run) for run in ranking.rows if not run.is_main]
    return build_blocks(heading("What each run misses, by cause"), *tables)


def _comparison_blocks(evaluation: ScoredEvaluation, difference: SearchDifference) -> list[Block]:
    verdict = join_sentences(search_runs.search_verdict(difference), search_runs.search_detail(difference))
    is_verdict_given = difference is search_runs.lead_difference(evaluation)
    means = build_blocks(search_runs.measures_table(difference), note(search_runs.P_LEGEND))
    measure = NDCG.title_at(difference.top)
    return build_blocks(
        heading(search_runs.pair_title(difference)),
        join_sentences("" if is_verdict_given else verdict, search_runs.queries_not_run(difference)),
        *([] if difference is compared_on_page_one(evaluation) else means),
        note(join_sentences(f"{measure} by query, worst first.", search_runs.lost_legend(difference))),
        Table(search_runs.query_differences_table(difference), _MOST_DIFFERENCES),
    )
