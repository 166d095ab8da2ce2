"""Examples of conditions in the data's own columns, to show how one is written. They visit no row."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_low

from misslens.core.parsing import parse_number
from misslens.reading.columns.cells import filled_sample
from misslens.reading.loading import LoadedData
from misslens.review.content.kinds import ContentKind, content_columns
from misslens.settings.conditions import all_of, comparison_text

_MOST_LEVELS = 5
_LEAST_SHARE = 0.01
"""A column whose commonest value is rarer than this holds times or ids, of which some recur by chance."""
_EXAMPLE_LENGTH = 100
_LONGEST_EXAMPLE = 40
_MOST_COLUMNS_TRIED = 20


def example_condition(loaded: LoadedData, names: Iterable[str], most_comparisons: int = 2) -> str:
    """On the first of these columns that suit, going by the table's first rows. It is empty if none does."""
    table = loaded.table
    kinds = content_columns(loaded)
    columns = (name for name in islice(names, _MOST_COLUMNS_TRIED) if name in table.names)
    samples = ((name, filled_sample(table, table.names.index(name))) for name in columns)
    examples = (example_comparison(name, cells, kinds.get(name)) for name, cells in samples)
    return all_of(islice(filter(None, examples), most_comparisons))


def example_comparison(name: str, cells: Sequence[str], content: ContentKind | None) -> str:
    """One that some of these cells meet. It is empty for ids, times, pictures and the like."""
    if content is not None:
        return comparison_text(name, "<", _EXAMPLE_LENGTH, "length") if content is ContentKind.TEXT else ""
    uses = Counter(filter(None, cells))
    if not uses:
        return ""
    middle = _round_middle(list(uses.elements())) if len(uses) > _MOST_LEVELS else None
    if middle is not None:
        example = comparison_text(name, ">", middle)
    else:
        ((commonest, count),) = uses.most_common(1)
        is_one_of_a_kind = count <= max(1, _LEAST_SHARE * len(cells)) and len(uses) > _MOST_LEVELS
        example = "" if is_one_of_a_kind else comparison_text(name, "=", commonest)
    return example if len(example) <= _LONGEST_EXAMPLE else ""


def _round_middle(cells: Sequence[str]) -> float | None:
    """None unless they are numbers."""
    try:
        return float(f"{median_low(map(parse_number, cells)):.1g}")
    except ValueError:
        return None
