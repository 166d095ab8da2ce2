"""How long labels take to arrive, in words and as a table."""

from misslens.evaluation.data.label_delays import MATURE_SHARE
from misslens.evaluation.data.maturity import Wait
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.reports.content.document import Section, build_blocks
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.wording import join_sentences

TITLE = "How long labels take"
_SHARES = {"Half within": 0.5, "80% within": 0.8, f"{MATURE_SHARE:.0%} within": MATURE_SHARE}


def maturity_section(evaluation: Evaluation) -> Section:
    """It is empty without the dates of arrival, since the warning has then said all."""
    if not isinstance(evaluation, DataEvaluation) or not evaluation.settings.label_time:
        return Section(TITLE, [])
    return Section(TITLE, build_blocks(maturity_sentences(evaluation), delays_table(evaluation)))


def maturity_sentences(evaluation: DataEvaluation) -> str:
    """Empty where nothing is known of late labels."""
    maturity = evaluation.split.dataset.maturity
    settings = evaluation.settings
    verdict = maturity.sign
    if maturity.delays and not verdict:
        verdict = "The rows that count have had time to get their labels."
    if not maturity.delays:
        too_few = "The dates show no delays: too few labels have one, or they came all at once."
        return join_sentences(verdict, too_few if settings.label_time else "")
    if maturity.may_take_longer:
        return f"{verdict} Labels take nearly as long as the data lasts, so longer delays could not be seen."
    return f"{verdict} The delays allow for the slow labels that recent rows cannot have yet."


def delays_table(evaluation: DataEvaluation) -> TableSpec | None:
    rows = []
    for name, delays in evaluation.split.dataset.maturity.delays.items():
        lengths = [_delay_text(delays.within(share)) for share in _SHARES.values()]
        rows.append([name.capitalize(), f"{delays.labels:,}", *lengths])
    return TableSpec.from_rows(["Labels", "With a date", *_SHARES], rows, 1) if rows else None


def _delay_text(microseconds: int) -> str:
    """Rounded up, as the wait that is proposed from it."""
    return str(Wait.at_least(microseconds)) if microseconds else "at once"
