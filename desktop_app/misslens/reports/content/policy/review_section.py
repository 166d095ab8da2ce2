"""The report's section on review bands and capacity."""

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Figure, build_blocks, heading, note
from misslens.reports.content.policy.review_bands import (
    bands_table,
    load_sentence,
    shared_load_sentence,
    worth_sentence,
)
from misslens.reports.content.policy.review_charts import capacity_chart, load_chart
from misslens.reports.content.words.wording import join_sentences


def review_band_blocks(evaluation: ScoredEvaluation, *, with_charts: bool) -> list[Block]:
    """There are none without review bands or a capacity."""
    blocks = build_blocks(bands_table(evaluation.validation))
    load = evaluation.review_load
    if load is not None:
        settings = evaluation.settings
        charts = []
        if with_charts and load.peak:
            charts.append(load_chart(load))
        if charts and len(load.capacities):
            charts.append(capacity_chart(load, settings))
        blocks += build_blocks(
            join_sentences(load_sentence(load), worth_sentence(load, settings)),
            note(shared_load_sentence(evaluation)),
            Figure(tuple(charts)) if charts else None,
        )
    others = {"On the held-out data": evaluation.held_out, "Under the current policy": evaluation.current}
    for title, point in others.items():
        if point is not None:
            blocks += build_blocks(heading(title), bands_table(point))
    return blocks
