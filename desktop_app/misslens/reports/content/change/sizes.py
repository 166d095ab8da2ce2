"""The words that every account of a change shares: the runs' names, and sizes in cost or in errors."""

from misslens.core.formatting import format_amount
from misslens.core.text import shortened_in_middle
from misslens.evaluation.change.run_change import RunChange
from misslens.reports.content.words.cost_wording import cost_text

ERROR_NOUNS = {"fn": "misses", "fp": "false alarms"}
LEAST_SHARE_TO_NAME = 0.25
"""Of the whole change. A reason, a cause or a place with less is left to its table."""
_LONGEST_NAME = 32


def run_names(change: RunChange) -> tuple[str, str]:
    """The earlier run's and the present one's."""
    before, now = (shortened_in_middle(name, _LONGEST_NAME) for name in (change.earlier.name, change.earlier.name_now))
    return (f"the earlier {before}", now) if before == now else (before, now)


def like_for_like(change: RunChange) -> float:
    """The change, less what comes only of holding out more of one run."""
    return change.size - change.split.held_out


def size_text(change: RunChange, size: float) -> str:
    """A cost, with the decimals of the two runs' totals; or else a number of errors."""
    if change.by_cost:
        return cost_text(size, change.now.settings, beside=change.sizes)
    return format_amount(size)


def tenths_text(size: float) -> str:
    return format_amount(round(size, 1))


def change_title(change: RunChange) -> str:
    """The heading of a column of changes, which would otherwise pass for totals."""
    return "Change in cost" if change.by_cost else "Change in errors"
