"""The card of what the errors cost."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout

from misslens.core.formatting import format_exact
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import Entry, box, elided_label, label, menu_text, row, tooltip_text
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.reports.content import findings
from misslens.reports.content.policy import blocked_money
from misslens.reports.content.words import cost_wording, wording
from misslens.reports.content.words.intervals import brief_cost_range, cost_range, explain_interval
from misslens.review.selection import QueueKind, Selection
from misslens.settings.own_cost import OwnCost, options_for_price
from misslens.settings.settings import Settings

_FIELD_NAMES = {"cost_fp": "A false alarm costs", "cost_fn": "A miss costs"}
_CAPTIONS = ("A false alarm costs", "a miss")
_LINE_IN_DIGITS = 44
_NARROWEST_PRICE = 16
_AROUND_A_PRICE = 26
"""In pixels: the gap after its caption, and its own frame and padding."""
_GAP = 8
_PRICE_HINT = "A number, a column, or a formula such as 3% × amount + 2"
_INTERVAL_HINT = "95% interval of what so many cases cost on average. One such batch can fall outside it."
_INVITATION = "What do the errors cost?"


class CostCard(Card):
    """The total cost, and the two prices that it follows from. Until a price is stated, it asks for them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.total = elided_label(scale=1.15, bold=True)
        self.total.setFont(with_tabular_figures(self.total.font()))
        self.interval = label(tone="muted")
        self.interval.setFont(with_tabular_figures(self.interval.font()))
        hint = "Each case's own cost, cost by level, capacity, unit and rationale"
        self._more_costs = link("Costs…", partial(workspace.dialog_wanted.emit, DialogId.COSTS), hint)
        self.prices = {name: Entry(text, partial(self._set_price, name)) for name, text in _FIELD_NAMES.items()}
        self._price_texts: dict[str, tuple[str, ...]] = {}
        self.blocked = link("", self._open_blocked_cases)
        self.blocked.setFont(with_tabular_figures(self.blocked.font()))
        self._blocked_line = box(row(label(blocked_money.TITLE, "muted"), self.blocked, None, spacing=6))
        self.remarks = ChangingWords("muted")

        false_alarm = row(label(_CAPTIONS[0], "muted"), (self.prices["cost_fp"], 1), spacing=6)
        miss = row(label(_CAPTIONS[1], "muted"), (self.prices["cost_fn"], 1), spacing=6)
        self._price_rows = row(false_alarm, miss, spacing=4)
        self.body.setSpacing(3)
        self.body.addLayout(row((self.total, 1), self.interval, self._more_costs, spacing=_GAP))
        self.body.addLayout(self._price_rows)
        self.body.addWidget(self._blocked_line)
        self.body.addWidget(self.remarks)

    def _set_price(self, name: str, text: str) -> None:
        """A column's name, or a formula such as "3% × amount + 2", gives each case its own cost."""
        loaded = self._workspace.loaded
        options = options_for_price(name.removeprefix("cost_"), text, loaded.columns if loaded else ())
        if options[f"{name}_column"] != getattr(self._workspace.settings, f"{name}_column"):
            options[f"{name}_level"] = None
        self._workspace.change(options)

    def _open_blocked_cases(self) -> None:
        has_bands = self._workspace.evaluation.cost_model.has_bands
        kind = QueueKind.AUTOMATIC_NEGATIVES if has_bands else QueueKind.FALSE_ALARMS
        self._workspace.cases_wanted.emit(Selection(kind), None)

    def draw(self, evaluation: Evaluation) -> None:
        settings = evaluation.settings
        self._draw_prices(settings)
        if settings.costs_are_stated:
            self.total.setText(f"Cost {cost_wording.total_text(evaluation.outcome, settings)}")
        else:
            self.total.setText(_INVITATION)
        has_room = not is_pinned(evaluation)
        remarks = wording.join_sentences(
            self._draw_interval(evaluation),
            _parts(evaluation) if has_room else "",
            _what_if_cost(evaluation),
            findings.baseline(evaluation) if has_room else "",
        )
        self.remarks.setText(remarks)
        self.remarks.setVisible(bool(remarks))
        self._draw_blocked_money(evaluation)

    def _draw_prices(self, settings: Settings) -> None:
        default = "1" if settings.costs_are_stated else "?"
        has_changed = False
        for name, entry in self.prices.items():
            flat_cost = getattr(settings, name)
            own_cost = OwnCost.from_settings(settings, name.removeprefix("cost_"))
            formula = own_cost.formula() if own_cost else ""
            entry.show_text(formula if flat_cost is None else format_exact(flat_cost))
            texts = (entry.text(), formula, default)
            if texts != self._price_texts.get(name):
                self._price_texts[name] = texts
                entry.setPlaceholderText(formula or default)
                entry.setToolTip(tooltip_text(formula or _PRICE_HINT))
                has_changed = True
        if has_changed:
            self._make_room_for_prices()

    def _draw_interval(self, evaluation: Evaluation) -> str:
        """Beside the total, in full or in brief. Returns it as a remark if neither fits there."""
        expected = cost_wording.expected_cost(evaluation.outcome)
        if expected is None or not evaluation.settings.costs_are_stated:
            self.interval.setText("")
            self.interval.setToolTip("")
            return ""
        in_full = cost_range(expected)
        taken = self.total.sizeHint().width() + self._more_costs.sizeHint().width() + 2 * _GAP
        room = self.fontMetrics().horizontalAdvance("0") * _LINE_IN_DIGITS - taken
        width_of = self.interval.fontMetrics().horizontalAdvance
        texts = (in_full, brief_cost_range(expected))
        self.interval.setText(next((text for text in texts if width_of(text) <= room), ""))
        self.interval.setToolTip(tooltip_text(f"{_INTERVAL_HINT}\n{explain_interval(expected)}"))
        return "" if self.interval.text() else f"Its 95% interval is {in_full}."

    def _make_room_for_prices(self) -> None:
        """Each gets the width that its text needs, and a line of its own if they do not fit on one."""
        metrics = self.fontMetrics()
        widths = []
        for entry, caption in zip(self.prices.values(), _CAPTIONS, strict=True):
            text_width = metrics.horizontalAdvance(entry.text() or entry.placeholderText())
            widths.append(metrics.horizontalAdvance(caption) + max(text_width, _NARROWEST_PRICE) + _AROUND_A_PRICE)
        spare = metrics.horizontalAdvance("0") * _LINE_IN_DIGITS - sum(widths)
        directions = QBoxLayout.Direction
        self._price_rows.setDirection(directions.LeftToRight if spare >= 0 else directions.TopToBottom)
        for place, width in enumerate(widths):
            self._price_rows.setStretch(place, width + max(spare, 0) // 2)

    def _draw_blocked_money(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation):
            self._blocked_line.hide()
            return
        point = evaluation.validation
        self._blocked_line.setVisible(blocked_money.has_blocked_money(evaluation, point))
        figure = blocked_money.blocked_figure(evaluation, point)
        self.blocked.setText(
            menu_text(blocked_money.ALL_REVIEWED if blocked_money.reviews_every_alert(point) else figure)
        )
        explanation = blocked_money.blocked_explanation(evaluation, point)
        self.blocked.setToolTip(tooltip_text(f"The sum of {explanation}." if explanation else ""))


def is_pinned(evaluation: Evaluation) -> bool:
    """Each tile of the matrix then has a line for the current policy, which leaves less room below."""
    return isinstance(evaluation, ScoredEvaluation) and evaluation.current is not None


def _parts(evaluation: Evaluation) -> str:
    """With review bands, the matrix and the two prices do not give the total."""
    cost = evaluation.outcome.cost
    if cost is None or cost.reviews is None or not evaluation.settings.costs_are_stated:
        return ""
    return f"Reviews are {cost_wording.cost_text(cost.reviews, evaluation.settings)} of the cost."


def _what_if_cost(evaluation: Evaluation) -> str:
    what_if = evaluation.what_if if isinstance(evaluation, ScoredEvaluation) else None
    if what_if is None or not evaluation.settings.costs_are_stated:
        return ""
    return f"That is measured; the what-if costs {cost_wording.total_text(what_if, evaluation.settings)}."
