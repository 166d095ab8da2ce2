"""What the terms in a report's tables mean. Only those that it shows are defined."""

from collections.abc import Iterable

from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content.document import Block, Facts, Matrix, Table
from misslens.settings.settings import Settings

_OTHER_TERMS = {
    "nDCG": "How near the ranking comes to the best possible, from 0 to 1. Higher places count for more.",
    "Reciprocal rank": "1 divided by the rank of the first relevant document.",
    "Pages": "The alerts that reach a person. A cool-down leaves out those that follow a page too soon.",
    "Median delay": "Half of the detected incidents are flagged sooner after their onset. The undetected are left out.",
    "Delay": "The time from an incident's onset to its first alert.",
}
_SEARCH_TERMS = {
    "Average precision": "The mean of the precision at each relevant document's rank. One never retrieved counts as 0.",
}


def definitions(blocks: Iterable[Block], settings: Settings) -> Facts:
    shown = {term for block in blocks for term in _terms(block)}
    if "Sensitivity (recall)" in shown:
        shown.add("Recall")
    meanings: dict[str, str | None] = {}
    for spec in metric_specs(settings.beta).values():
        if spec.title in shown or spec.full_title in shown:
            meanings[spec.full_title] = spec.meaning
    other_terms = _OTHER_TERMS | _SEARCH_TERMS if settings.qrels else _OTHER_TERMS
    meanings |= {term: meaning for term, meaning in other_terms.items() if term in shown}
    return Facts(meanings)


def _terms(block: Block) -> list[str]:
    """The names of a table's columns and rows, without any depth such as @10."""
    if not isinstance(block, Matrix | Table):
        return []
    table = block.metrics if isinstance(block, Matrix) else block.trimmed()
    row_names = [str(cells[0]) for cells in table.shown(table.size)]
    return [name.partition("@")[0] for name in (*table.heading, *row_names)]
