"""Two search runs on the report's first page: their means side by side, and the queries that got worse."""

from dataclasses import replace

from misslens.core.formatting import format_count, format_percent, quoted
from misslens.core.text import shortened
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG, SearchDifference
from misslens.reports.content.document import Block, build_blocks, heading, note
from misslens.reports.content.groups import search_runs
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary.metrics import leads_with_queries
from misslens.reports.content.words.wording import join_sentences
from misslens.review.content.search_texts import SearchTexts

_MOST_QUERIES = 10
_LONGEST_QUERY = 60


def compared_on_page_one(evaluation: Evaluation) -> SearchDifference | None:
    """Where there is one, it stands in place of the matrix, which would be of one run only."""
    if not isinstance(evaluation, ScoredEvaluation) or not leads_with_queries(evaluation):
        return None
    if evaluation.settings.costs_are_stated:
        return None
    return search_runs.lead_difference(evaluation)


def means_blocks(difference: SearchDifference) -> list[Block]:
    first, second = (format_percent(run.queries.unjudged_share) for run in (difference.first, difference.second))
    unjudged = (
        f"A document that nobody judged counts as not relevant: {first} of those that {quoted(difference.first_name)} "
        f"retrieves, and {second} for {quoted(difference.second_name)}."
    )
    return build_blocks(search_runs.measures_table(difference), note(join_sentences(search_runs.P_LEGEND, unjudged)))


def worst_query_blocks(report: ReportData, difference: SearchDifference) -> list[Block]:
    """The queries' texts are case content."""
    values = difference.of(NDCG)
    table = replace(search_runs.query_differences_table(difference), size=min(values.worse, _MOST_QUERIES))
    if report.with_cases:
        texts = report.once(_search_texts)
        names = difference.pairing.names
        table = search_runs.with_texts(table, lambda index: shortened(texts.of_query(names[index]), _LONGEST_QUERY))
    title = f"{quoted(difference.second_name)} is worse on {format_count(values.worse, 'query', 'queries')}"
    which = f"The worst {_MOST_QUERIES}, by" if values.worse > _MOST_QUERIES else "By"
    legend = join_sentences(f"{which} {NDCG.title_at(difference.top)}.", search_runs.lost_legend(difference))
    return build_blocks(heading(title), table, note(legend)) if values.worse else []


def _search_texts(report: ReportData) -> SearchTexts:
    return SearchTexts(report.loaded, report.evaluation.settings.texts)
