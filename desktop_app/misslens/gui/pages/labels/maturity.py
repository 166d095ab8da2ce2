"""The Labels page's card for labels that arrive late."""

from functools import partial
from typing import Any

from misslens.core.formatting import quoted
from misslens.evaluation.evaluation import DataEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.labels.finding_card import Finding, FindingCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import button
from misslens.reading.guessing.arrival_column import guess_label_time
from misslens.reports.content.labels import maturity as label_maturity
from misslens.reports.content.words.wording import join_sentences


class MaturityCard(FindingCard):
    """How long labels take, and a button for the next step: to use their dates, or to leave out the young rows."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, label_maturity.TITLE)
        self._proposal: dict[str, Any] = {}
        self.next_step = button("Check for late labels", lambda: workspace.change(self._proposal))
        self._open_settings = link("Change…", partial(workspace.dialog_wanted.emit, DialogId.ROWS_AND_TIME))
        self.tools.addWidget(self.next_step)
        self.tools.addWidget(self._open_settings)

    def applies_to(self, evaluation: DataEvaluation) -> bool:
        return bool(evaluation.settings.label_time or evaluation.split.dataset.maturity.sign or self._likely_column())

    def describe(self, evaluation: DataEvaluation) -> Finding:
        settings = evaluation.settings
        wait = evaluation.split.dataset.maturity.wait
        column = self._likely_column()
        sentences = [evaluation.split.dataset.maturity.sign, label_maturity.delays_sentences(evaluation)]
        self._proposal = {}
        if column:
            sentences.append(f"{quoted(column)} seems to say when each label arrived.")
            self._proposal = {"label_time": column}
            self.next_step.setText("Check for late labels")
        elif wait is not None:
            self._proposal = {"mature_after": wait.option_value}
            self.next_step.setText(f"Leave out the last {wait}")
        self.next_step.setVisible(bool(self._proposal))
        self._open_settings.setText("Change…" if settings.label_time or column else "Say when labels arrived…")
        return Finding(join_sentences(*sentences), label_maturity.delays_table(evaluation))

    def _likely_column(self) -> str | None:
        loaded = self.workspace.loaded
        if loaded is None or loaded.settings.label_time:
            return None
        return guess_label_time(loaded.table, loaded.settings.time)
