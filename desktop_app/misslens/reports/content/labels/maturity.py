"""How long labels take to arrive, in words and as a table."""

from misslens.evaluation.data.label_delays import MATURE_SHARE
from misslens.evaluation.data.maturity import Wait
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.reports.content.document import Block, build_blocks
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import join_sentences

TITLE = "How long labels take"
_SHARES = {"Half within": 0.5, "80% within": 0.8, f"{MATURE_SHARE:.0%} within": MATURE_SHARE}


def maturity_blocks(evaluation: Evaluation) -> list[Block]:
    """There are none without the dates of arrival, since the warning has then said all."""
    if not isinstance(evaluation, DataEvaluation) or not evaluation.settings.label_time:
        return []
    return build_blocks(delays_sentences(evaluation), delays_table(evaluation))


def delays_sentences(evaluation: DataEvaluation) -> str:
    """What the dates of arrival show, but for the sign of missing labels, which is the warning's."""
    maturity = evaluation.split.dataset.maturity
    if not evaluation.settings.label_time:
        return ""
    if not maturity.delays:
        return "The dates show no delays: too few labels have one, or they came all at once."
    verdict = "" if maturity.sign else "The rows that count have had time to get their labels."
    if maturity.may_take_longer:
        return join_sentences(verdict, "Labels take nearly as long as the data lasts, so longer delays cannot be seen.")
    return join_sentences(verdict, "The delays allow for the slow labels that recent rows cannot have yet.")


def delays_table(evaluation: DataEvaluation) -> TableSpec | None:
    rows = []
    for name, delays in evaluation.split.dataset.maturity.delays.items():
        lengths = [_delay_text(delays.within(share)) for share in _SHARES.values()]
        rows.append([name.capitalize(), f"{delays.labels:,}", *lengths])
    return TableSpec.from_rows(["Labels", "With a date", *_SHARES], rows, 1) if rows else None


def _delay_text(microseconds: int) -> str:
    """Rounded up, as the wait that is proposed from it."""
    return str(Wait.at_least(microseconds)) if microseconds else "at once"
