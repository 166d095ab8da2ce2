"""The Labels page's card for auditing a random sample of the unflagged, unlabelled cases."""

from functools import partial

from PySide6.QtWidgets import QSpinBox

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, format_percent
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.audit import LARGEST_SAMPLE, MOST_BANDS, bound_if_none_found
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.labels.finding_card import Finding, FindingCard
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import box, button, row, with_accessible_name
from misslens.project.records import Event
from misslens.reports.content import findings
from misslens.reports.content.groups.tables import audit_table
from misslens.review.selection import Selection
from misslens.settings.every_row import AUDIT_DRAWS, needs_every_row

_DEFAULT_SAMPLE_SIZE = 300
_LARGEST_SEED = 2**31 - 1
_NOT_NEEDED = "No case awaits a label. Where only alerts are labelled, a random sample of the rest bounds the misses."
_LAPSED = "The last audit was drawn from other cases or scores, or under another policy, so it gives no figures."


class AuditCard(FindingCard):
    """The last audit's result, what a new sample could show, and the controls that draw one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Audit of unflagged cases")
        self.sample_size = QSpinBox(
            minimum=MOST_BANDS, maximum=LARGEST_SAMPLE, value=_DEFAULT_SAMPLE_SIZE, suffix=" cases"
        )
        self.bands = QSpinBox(minimum=1, maximum=MOST_BANDS, prefix="Score bands: ")
        self.seed = QSpinBox(maximum=_LARGEST_SEED, prefix="Seed: ")
        self.seed.setMaximumWidth(self.bands.sizeHint().width())
        self.sample_size.valueChanged.connect(self.refresh)
        self.bands.valueChanged.connect(self.refresh)
        sampling_controls = row(
            with_accessible_name(self.sample_size, "Sample size"),
            with_accessible_name(self.bands, "Score bands"),
            with_accessible_name(self.seed, "Seed"),
            button("Draw the sample", self._draw_sample),
        )
        self._sampling_controls = box(sampling_controls)
        self._review_link = link("Review it blind", self._open_sample)
        self.tools.addWidget(self._sampling_controls)
        self.tools.addWidget(self._review_link)

    def describe(self, evaluation: DataEvaluation) -> Finding:
        self._sampling_controls.setVisible(_has_cases_to_sample(evaluation) and not evaluation.hides_cases)
        self._review_link.setVisible(_has_audit(evaluation))
        result = Finding("")
        if isinstance(evaluation, ScoredEvaluation):
            result = Finding(findings.audit(evaluation), audit_table(evaluation))
        review_index = self.workspace.analysis.review_index
        has_lapsed = review_index is not None and review_index.audit_lapsed
        result_text = _LAPSED if has_lapsed else result.text
        text = f"{result_text}\n\n{self._describe_new_sample(evaluation)}"
        return Finding(text.strip(), result.table_spec)

    def _describe_new_sample(self, evaluation: DataEvaluation) -> str:
        """Says what a sample of the chosen size could show at best, or why none can be drawn."""
        if not evaluation.prepared.imported.validation.row_counts.unlabelled:
            return _NOT_NEEDED
        if evaluation.hides_cases:
            return needs_every_row(AUDIT_DRAWS).cause
        population = _count_unflagged_unlabelled(evaluation)
        try:
            most_hidden_misses = bound_if_none_found(population, self.sample_size.value(), self.bands.value())
        except InputError as error:
            return error.cause

        if _has_audit(evaluation):
            introduction = "A new sample would replace this one."
        else:
            introduction = f"{population:,} cases are unflagged and unlabelled, and misses can hide among them."
        sample_size = min(population, self.sample_size.value())
        hidden = format_count(most_hidden_misses, "hidden miss", "hidden misses")
        best_case = f"If a random {sample_size:,} hold no positive, that shows at most {hidden}"
        counts = evaluation.prepared.imported.validation.row_sweep.counts(evaluation.cutoff)
        if counts.tp:
            lowest_recall = counts.tp / (counts.positives + most_hidden_misses)
            best_case += f", so recall is at least {format_percent(lowest_recall)}"
        return f"{introduction} {best_case}."

    def _draw_sample(self) -> None:
        workspace = self.workspace
        review_index = workspace.analysis.review_index
        evaluation = workspace.evaluation
        if review_index is None or not isinstance(evaluation, DataEvaluation):
            return
        draw = partial(
            review_index.audit_event,
            workspace.preferences.reviewer,
            evaluation.threshold,
            self.sample_size.value(),
            self.bands.value(),
            self.seed.value(),
        )
        workspace.jobs.start(Lane.JOURNAL, "Drawing the sample", draw, partial(_record_sample, workspace))

    def _open_sample(self) -> None:
        self.workspace.cases_wanted.emit(Selection("audit"), None)


def _record_sample(workspace: Workspace, event: Event) -> None:
    """Writes a drawn sample to the journal, and opens it for review."""
    is_written = workspace.journal.write(lambda review_index, _reviewer: review_index.write([event]))
    if is_written:
        workspace.cases_wanted.emit(Selection("audit"), None)


def _count_unflagged_unlabelled(evaluation: DataEvaluation) -> int:
    return evaluation.prepared.imported.validation.count_unflagged_unlabelled(evaluation.cutoff)


def _has_cases_to_sample(evaluation: DataEvaluation) -> bool:
    return _count_unflagged_unlabelled(evaluation) > 0


def _has_audit(evaluation: DataEvaluation) -> bool:
    return isinstance(evaluation, ScoredEvaluation) and evaluation.audit is not None
