"""Several search runs, ranked by how far their nDCG is from the main run's."""

from misslens.core.formatting import format_amount, format_coefficient
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG, SEARCH_MEASURES, SearchDifference, SearchMeasure
from misslens.reports.content.detectors.tables import MAIN_MARK
from misslens.reports.content.groups.search_runs import leading_difference, measure_interval, signed_measure
from misslens.reports.content.table_spec import Column, ColumnKind, Growth, LinkedCount, TableSpec
from misslens.reports.content.words.detector_names import flagged_scores_text, short_name
from misslens.reports.content.words.wording import CELL_TITLES

_CELLS = ("tp", "fn")
_FURTHER_MEASURES = SEARCH_MEASURES[1:3]
_LONGEST_NAME = 24


def differences_by_name(evaluation: ScoredEvaluation) -> dict[str, SearchDifference]:
    return {run.detector.name: run.difference for run in evaluation.compared_search_runs}


def search_ranking_table(evaluation: ScoredEvaluation, ranking: Ranking) -> TableSpec:
    """A row for each of `ranking.rows`."""
    differences = differences_by_name(evaluation)
    leading = leading_difference(list(differences.values()))

    def mean_of(measure: SearchMeasure, row: RankedDetector) -> str:
        by_query = leading.of(measure).first if row.is_main else differences[row.name].of(measure).second
        return format_coefficient(by_query.mean())

    rows = []
    for row in ranking.rows:
        gain = MAIN_MARK if row.is_main else signed_measure(differences[row.name].of(NDCG).mean)
        cells = [str(row.rank), short_name(ranking, row, _LONGEST_NAME), flagged_scores_text(evaluation, row)]
        interval = "" if row.is_main else measure_interval(differences[row.name].of(NDCG))
        cells += [mean_of(NDCG, row), gain, interval, *(mean_of(measure, row) for measure in _FURTHER_MEASURES)]
        cells += [LinkedCount(format_amount(getattr(row.outcome.counts, cell)), cell) for cell in _CELLS]
        rows.append(cells)
    titles = ["Threshold", NDCG.title_at(leading.top), "Difference", "95% interval"]
    titles += [measure.title_at(leading.top) for measure in _FURTHER_MEASURES]
    titles += [CELL_TITLES[cell] for cell in _CELLS]
    columns = (
        Column("Rank", ColumnKind.TEXT, growth=Growth.NONE),
        Column("Run", ColumnKind.TEXT),
        *map(Column, titles),
    )
    return TableSpec(columns, len(rows), rows.__getitem__)
