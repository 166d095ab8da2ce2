"""Search runs against each other, in sentences and tables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_coefficient, format_count, format_exact, format_p_value, quoted
from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.paired import Finding
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import (
    NDCG,
    SEARCH_MEASURES,
    MeasureDifference,
    SearchDifference,
    SearchMeasure,
)
from misslens.evaluation.search.pairing import PairedRun
from misslens.reports.content.groups.columns import FilledColumn, build_table, number_column
from misslens.reports.content.outcomes.side_by_side import interval_cell, signed_range_text, signed_text
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Growth, MutedText, TableSpec
from misslens.reports.content.words.settling import what_would_settle
from misslens.reports.content.words.wording import group_name, join_sentences
from misslens.review.content.moved_documents import MovedDocument

LOST = "lost"
GAINED = "gained"
"""What the counts of a table of queries open."""

P_LEGEND = "p is of a paired test over the queries."

_LONGEST_HEADING = 24
_SMALLEST_SHOWN = 0.0005
_NOT_RUN = MutedText("not run")
_NOT_RETRIEVED = MutedText("not retrieved")


def search_differences(evaluation: Evaluation) -> list[SearchDifference]:
    """Of each compared run from the main one, and of the main one from the earlier run."""
    if not isinstance(evaluation, ScoredEvaluation):
        return []
    differences = compared_differences(evaluation)
    if evaluation.change is not None and evaluation.change.search is not None:
        differences.append(evaluation.change.search)
    return differences


def compared_differences(evaluation: ScoredEvaluation) -> list[SearchDifference]:
    return [run.difference for run in evaluation.compared_search_runs]


def leading_difference(differences: Sequence[SearchDifference]) -> SearchDifference:
    """The compared run that gains the most nDCG, or loses the least."""
    return max(differences, key=lambda difference: difference.of(NDCG).mean)


def best_first(differences: Sequence[SearchDifference]) -> list[SearchDifference]:
    return sorted(differences, key=lambda difference: -difference.of(NDCG).mean)


def lead_difference(evaluation: ScoredEvaluation) -> SearchDifference | None:
    """The one that page one shows: of the leading run, or else since the earlier run."""
    differences = compared_differences(evaluation) or search_differences(evaluation)
    return leading_difference(differences) if differences else None


def pair_title(difference: SearchDifference) -> str:
    return f"{difference.second_name} against {difference.first_name}"


def search_verdict(difference: SearchDifference, measure: SearchMeasure = NDCG) -> str:
    """One sentence: which run is better and by how much, or that there are too few queries to tell."""
    values = difference.of(measure)
    first = quoted(difference.first_name)
    second = quoted(difference.second_name)
    title = _in_sentence(measure, difference.top)
    before = format_coefficient(values.first.mean())
    after = format_coefficient(values.second.mean())
    queries = format_count(len(values.by_query), "query", "queries")
    if not values.by_query.any():
        return f"{second} and {first} have the same {title} on every query: {before} over {queries}."
    tally = f"ahead on {values.better:,} of {queries} and behind on {values.worse:,}"
    if not values.mean:
        return f"{second} is level with {first} at {before} {title}: {tally}."
    size = f"by {_size(abs(values.mean))} in {title} ({after} against {before})"
    if difference.decision(measure).finding in (Finding.BETTER, Finding.WORSE):
        return f"{second} is {'better' if values.mean > 0 else 'worse'} than {first} {size}: {tally}."
    return f"Too few queries to tell: {second} is {'ahead of' if values.mean > 0 else 'behind'} {first} {size}."


def search_doubt(difference: SearchDifference, measure: SearchMeasure = NDCG) -> str:
    """The interval of the difference, and how many more queries would settle it."""
    values = difference.of(measure)
    if values.interval.low is None or not values.by_query.any():
        return ""
    sentence = f"The difference has a 95% interval of {signed_range_text(values.interval, _size)}"
    remedy = queries_to_settle(values)
    return f"{sentence}; {remedy}." if remedy else f"{sentence}."


def queries_to_settle(values: MeasureDifference) -> str:
    return what_would_settle(values.more_queries, len(values.by_query), "queries")


def search_detail(difference: SearchDifference) -> str:
    """What follows the verdict."""
    return join_sentences(search_doubt(difference), largest_difference(difference))


def measure_interval(values: MeasureDifference) -> str:
    return interval_cell(values.interval, _size)


def _in_sentence(measure: SearchMeasure, top: int | None) -> str:
    title = measure.title_at(top)
    return title[0].lower() + title[1:]


def _size(size: float) -> str:
    """A difference that is there must not show as none."""
    return "<0.001" if 0 < size < _SMALLEST_SHOWN else format_coefficient(size)


signed_measure = partial(signed_text, format_size=_size)


def largest_difference(difference: SearchDifference, measure: SearchMeasure = NDCG) -> str:
    values = difference.of(measure)
    if len(values.by_query) < 2 or not values.by_query.any():
        return ""
    index = int(values.largest_first()[0])
    lost = format_count(int(difference.lost[index]), "relevant document")
    return (
        f"They differ most on query {quoted(difference.pairing.names[index])}: "
        f"{format_coefficient(values.second[index])} against {format_coefficient(values.first[index])}, with "
        f"{lost} lost and {difference.gained[index]:,} gained."
    )


def queries_not_run(difference: SearchDifference) -> str:
    """Why the means here can differ from those that a run has alone."""
    sentences = []
    for run, results in ((difference.pairing.first, difference.first), (difference.pairing.second, difference.second)):
        if run.not_run:
            lacking = format_count(run.not_run, "query, which counts", "queries, which count")
            sentences.append(
                f"{quoted(run.name)} has no results for {lacking} as 0 here; on its own queries its "
                f"{NDCG.title_at(difference.top)} is {format_coefficient(results.mean_ndcg)}."
            )
    return join_sentences(*sentences)


def paired_test(difference: SearchDifference, measure: SearchMeasure = NDCG) -> str:
    values = difference.of(measure)
    if values.p is None:
        return "No paired test is possible: it takes two independent queries."
    return f"Paired test over {len(values.by_query):,} queries: {format_p_value(values.p)}."


def _heading(name: str) -> str:
    return shortened_in_middle(name, _LONGEST_HEADING)


def measures_table(difference: SearchDifference) -> TableSpec:
    """The mean of each measure."""
    names = [_heading(difference.first_name), _heading(difference.second_name)]
    rows = []
    for measure in SEARCH_MEASURES:
        values = difference.of(measure)
        means = map(format_coefficient, (values.first.mean(), values.second.mean()))
        p_value = "" if values.p is None else format_p_value(values.p).removeprefix("p = ").removeprefix("p ")
        tally = (f"{values.better:,}", f"{values.worse:,}")
        gap = (signed_measure(values.mean), measure_interval(values))
        rows.append([measure.title_at(difference.top), *means, *gap, *tally, p_value])
    return TableSpec.from_rows(["Mean", *names, "Difference", "95% interval", "Better on", "Worse on", "p"], rows)


def query_differences_table(difference: SearchDifference, measure: SearchMeasure = NDCG) -> TableSpec:
    """Every query, the one that got worst first."""
    values = difference.of(measure)
    pairing = difference.pairing
    name = Column("Query", ColumnKind.TEXT, partial(np.arange, len(pairing.names)), growth=Growth.ALL)
    columns = [
        FilledColumn(name, lambda index: group_name(pairing.names[index])),
        _run_column(pairing.first, values.first),
        _run_column(pairing.second, values.second),
        number_column("Difference", values.by_query, signed_measure),
        number_column("Lost", difference.lost, opens=LOST),
        number_column("Gained", difference.gained, opens=GAINED),
    ]
    return build_table(len(pairing.names), columns, values.worst_first())


def _run_column(run: PairedRun, values: Floats) -> FilledColumn:
    def cell(index: int) -> str:
        return format_coefficient(values[index]) if run.was_run(index) else _NOT_RUN

    return FilledColumn(Column(_heading(run.name), ColumnKind.NUMBER, lambda: values), cell)


def moves_table(difference: SearchDifference, moves: Sequence[MovedDocument]) -> TableSpec:
    """One query's relevant documents. A click on what became of one opens it."""

    def cells(index: int) -> list[str]:
        moved = moves[index]
        ranks = [_NOT_RETRIEVED if found is None else f"{found.rank:,}" for found in (moved.first, moved.second)]
        return [moved.latest.name, format_exact(moved.latest.grade), *ranks, moved.move.value]

    columns = (
        Column("Document", ColumnKind.TEXT, growth=Growth.ALL),
        Column("Grade"),
        Column(_heading(difference.first_name), widest_text=_NOT_RETRIEVED),
        Column(_heading(difference.second_name), widest_text=_NOT_RETRIEVED),
        Column("Change", opens="document"),
    )
    return TableSpec(columns, len(moves), cells)


def with_texts(table: TableSpec, text_of: Callable[[int], str]) -> TableSpec:
    """The id that begins each row is followed by the text for that row's index, if there is one."""

    def row(index: int) -> list[Cell]:
        name, *figures = table.row(index)
        text = text_of(index)
        return [f"{name} · {text}" if text else name, *figures]

    return replace(table, row=row)


def lost_legend(difference: SearchDifference) -> str:
    has_one_depth = difference.top is not None and difference.first_point.threshold == difference.second_point.threshold
    where = f"has in its top {difference.top:,}" if has_one_depth else "flags"
    return (
        f"Lost are the relevant documents that only {quoted(difference.first_name)} {where}; "
        f"gained, only {quoted(difference.second_name)}."
    )
