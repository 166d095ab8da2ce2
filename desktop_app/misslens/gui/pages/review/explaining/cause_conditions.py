"""The dialog in which a cause is given its conditions."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget
from shiboken6 import isValid

from misslens.analysis.choices.condition_examples import example_condition
from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.labels.cause_rules import ERROR_CELLS, Criterion
from misslens.gui.state.causes import criteria_of, set_conditions
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.condition_field import ConditionField
from misslens.gui.widgets.controls import column, label, ok_and_cancel
from misslens.reports.content.errors.causes import ERROR_NAMES
from misslens.settings.conditions import any_of

_WIDTH = 620


class ConditionsDialog(QDialog):
    """A condition for misses and one for false alarms. It stays open until they are saved or given up."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, cause: str, cell: str, *, is_for_rule: bool = False
    ) -> None:
        """`cell` is the side to begin with. `is_for_rule` says that the condition is then tried in the policy."""
        super().__init__(parent)
        self._workspace = workspace
        self._cause = cause
        self._is_saving = False
        self.setWindowTitle("Condition")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields = {side: self._build_field(side) for side in ERROR_CELLS}
        self.problem = label("", "warning", wrap=True)
        buttons = ok_and_cancel("Save and try as a rule" if is_for_rule else "Save", self._save, self.reject)
        self.ok = buttons.ok

        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for side, field in self.fields.items():
            form.addRow(field.accessibleName(), field)
            form.setRowVisible(field, side == cell or not is_for_rule)
        asked = f"Give {quoted(cause)} by rule to"
        meaning = "At any threshold, unless a review gives the case a cause or says it is no error."
        if is_for_rule:
            asked = f"What marks out the cases of {quoted(cause)}?"
            meaning = (
                f"The rule will {'also' if cell == 'fn' else 'never'} flag what matches. The cause keeps the condition."
            )
        question = label(asked, bold=True, wrap=True)
        remark = label(meaning, "muted")
        self.setLayout(column(question, form, remark, self.problem, None, buttons.button_box, margin=16))
        self.resize(_WIDTH, self.sizeHint().height())
        self.fields[cell].setFocus()

    def _build_field(self, cell: str) -> ConditionField:
        field = ConditionField(self._workspace, f"{ERROR_NAMES[cell].plural.capitalize()} with")
        criteria = criteria_of(self._workspace, self._cause)
        field.setText(any_of(criterion.condition for criterion in criteria if criterion.cell == cell))
        loaded = self._workspace.loaded
        assert loaded is not None, "causes are of data"
        field.invite("Type a condition", example_condition(loaded, columns_without_role(loaded), 1))
        return field

    def _save(self) -> None:
        if self._is_saving:
            return
        self._is_saving = True
        texts = {cell: field.text().strip() for cell, field in self.fields.items()}
        criteria = [Criterion(cell, text) for cell, text in texts.items() if text]
        set_conditions(self._workspace, self._cause, criteria, self._finish)

    def _finish(self, error: InputError | None) -> None:
        if not isValid(self):
            return
        self._is_saving = False
        if error is None:
            self.accept()
        else:
            self.problem.setText(error.cause)

    def reject(self) -> None:
        if self._is_saving:
            self._workspace.jobs.drop(Lane.CAUSE_RULES)
        super().reject()
