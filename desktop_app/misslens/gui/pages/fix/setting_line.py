"""The parts of the policy that are one value each, and the columns that they need."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from misslens.core.errors import InputError, Question
from misslens.core.formatting import format_exact
from misslens.evaluation.backtest.parts import PartName
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.fix.policy_line import LINE_GAP, PolicyLine, title_width
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import Entry, Picker, elided_label, label, row, tooltip_text
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.parts_table import PART_TITLES
from misslens.reports.content.words import wording
from misslens.settings.current_policy import TIMED_PARTS
from misslens.settings.settings import Settings

_ENTRY_CHARACTERS = 10


class _Wording(NamedTuple):
    """How a setting's line explains itself."""

    example: str
    after: str
    """What follows the value."""
    meaning: str


_WORDINGS = {
    "hold": _Wording(
        "such as 10m",
        "without a break",
        "With a hold, a row is flagged only once the rows have passed for that long.",
    ),
    "auto_threshold": _Wording(
        "",
        "",
        "The other alerts are reviewed, and a reviewed false alarm costs only its review.",
    ),
    "cost_review": _Wording(
        "0",
        "",
        "Every reviewed alert costs a review, true or false. Without a price, reviews are free.",
    ),
    "review_capacity": _Wording(
        "such as 40",
        "alerts a day",
        "Alerts beyond the review capacity are not reached, so the true ones among them are missed. "
        "The capacity under Costs is another thing: it misses nothing, and raises the price of false alarms.",
    ),
    "cooldown": _Wording(
        "such as 4h",
        "between pages",
        "A cool-down mutes the alerts that follow a page. It changes the pages, and no flag.",
    ),
}
SETTING_NAMES = tuple(_WORDINGS)
"""In the order in which they apply."""
ALERT_RULES = ("hold", "cooldown")


class SettingLine(PolicyLine):
    """It shows while its setting is stated, and from when it is asked for until it is given up."""

    changed = Signal()
    """It was given up, or has a new problem or none."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self.name = name
        self.is_draft = False
        self.problem: InputError | None = None
        """Why what was typed is not in force."""
        self.meaning = _WORDINGS[name].meaning
        self.entry = Entry(PART_TITLES[name], self._enter, _ENTRY_CHARACTERS)
        self.entry.setPlaceholderText(_WORDINGS[name].example)
        self.entry.returnPressed.connect(self._offer_again)
        self._before = label()
        self._before.hide()
        self._after = elided_label(_WORDINGS[name].after, "muted")
        self.setToolTip(tooltip_text(self.meaning))
        self.lay_out(row(label(PART_TITLES[name], "muted")), row(self._before, self.entry, (self._after, 1), spacing=6))
        self.tab_stops.insert(0, self.entry)
        self.figures.setHidden(self.part is None)

    @property
    def part(self) -> PartName | None:
        return next((part for part in PartName if part == self.name), None)

    def needed_width(self) -> int:
        before = 0 if self._before.isHidden() else self._before.sizeHint().width()
        return before + self.entry.width() + self._after.sizeHint().width() + LINE_GAP

    def is_stated(self, settings: Settings) -> bool:
        return getattr(settings, self.name) is not None

    def draw(self, evaluation: ScoredEvaluation) -> None:
        settings = evaluation.settings
        if self.is_stated(settings):
            self.is_draft = False
        self.setVisible(self.is_draft or self.is_stated(settings))
        if self.isHidden():
            self.problem = None
        if self.problem is None and not self._workspace.changes.pending:
            self.entry.show_text(self._value_text(settings))
        if self.name == "auto_threshold":
            self._before.setText(f"{wording.score_name(settings)} {evaluation.split.direction.symbol}")
            if self._before.isHidden():
                self._before.show()
                self.wrap_if_needed()
        elif self.name == "cost_review":
            self._after.setText(settings.cost_unit or "")
        elif self.name in ALERT_RULES:
            # Without incidents, the entity has a line of its own.
            names_entity = settings.entity and settings.has_incidents
            self._after.setText(f"for each {settings.entity}" if names_entity else _WORDINGS[self.name].after)

    def _value_text(self, settings: Settings) -> str:
        value = getattr(settings, self.name)
        if value is None:
            return ""
        if self.name == "auto_threshold":
            return wording.threshold_text(value)
        return value.removesuffix("/day") if isinstance(value, str) else format_exact(value)

    def remove(self) -> None:
        self.is_draft = False
        self._forget_typing()
        if self.is_stated(self._workspace.changes.latest):
            self._workspace.change({self.name: None})

    def give_up_typing(self) -> None:
        self.is_draft = False
        self._forget_typing()

    def _forget_typing(self) -> None:
        self.problem = None
        self.entry.setModified(False)
        self.changed.emit()

    def try_again(self) -> None:
        """Enters what was refused, now that it may have what it needed."""
        if self.problem is not None:
            self._enter(self.entry.text().strip())

    def _offer_again(self) -> None:
        if self.problem is not None:
            self.entry.setModified(True)

    def _enter(self, text: str) -> None:
        if self.name == "review_capacity" and text[-1:].isdigit():
            text += "/day"
        self._workspace.change({self.name: text or None}, self._show_outcome)

    def _show_outcome(self, error: InputError | None) -> None:
        if isinstance(error, Question) and any("one_series" in options for _, options in error.choices):
            # The picker of the entity cannot confirm what it shows already. The banner has a button for that.
            self._workspace.refused.emit(error)
        elif isValid(self):
            self.problem = error
            self.changed.emit()


class SeriesLine(QWidget):
    """Asks for the time and the entity, which a hold, a cool-down and a daily capacity go by."""

    picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._asks_for_time = False
        """Once it has asked, the answer stays in sight to be corrected."""
        self.entity = Picker("Entity", partial(self._pick, "entity"), characters=14)
        self.entity.setToolTip("Each host, patient or customer has its own hold and cool-down")
        self.time = Picker("Time", partial(self._pick, "time"), characters=14)
        self._title = label(tone="muted")
        self._title.setFixedWidth(title_width(self))
        self._time_title = label("timed by", "muted")
        self.setLayout(row(self._title, self.entity, self._time_title, self.time, None, spacing=LINE_GAP))

    def draw(self, loaded: LoadedData, settings: Settings, shown_settings: list[str]) -> None:
        needs_time = any(name in shown_settings for name in TIMED_PARTS)
        self._asks_for_time = needs_time and (self._asks_for_time or not settings.time)
        # Incidents were found with the entity as it is, and so it is changed with them under Data.
        is_settled = settings.has_incidents and (settings.entity or settings.one_series)
        asks_for_entity = any(name in shown_settings for name in ALERT_RULES) and not is_settled
        self.setVisible(asks_for_entity or self._asks_for_time)
        if self.isHidden():
            return
        columns = {name: name for name in loaded.table.names if name not in (settings.label, settings.score)}
        self.entity.offer({None: "all rows together"} | columns, settings.entity)
        self.time.offer(columns if settings.time else {None: "choose the time…"} | columns, settings.time)
        self._title.setText("For each" if asks_for_entity else "Timed by")
        self.entity.setVisible(asks_for_entity)
        self._time_title.setVisible(asks_for_entity and self._asks_for_time)
        self.time.setVisible(self._asks_for_time)

    def _pick(self, role: str, name: str | None) -> None:
        options: dict[str, object] = {"one_series": True} if role == "entity" and name is None else {role: name}
        self._workspace.change(options, self._show_outcome)

    def _show_outcome(self, error: InputError | None) -> None:
        if error is not None:
            self._workspace.report_error(error)
        elif isValid(self):
            self.picked.emit()
