"""The Labels page: can the labels be trusted?"""

from functools import partial

from misslens.core.formatting import format_count
from misslens.evaluation.data.dataset import NEGATIVE, POSITIVE
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs import review_exchange
from misslens.gui.dialogs.fields import PROVENANCE
from misslens.gui.dialogs.form import Form
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.labels.audit import AuditCard
from misslens.gui.pages.labels.corrections import CorrectionsCard
from misslens.gui.pages.labels.finding_card import Finding, FindingCard
from misslens.gui.pages.labels.maturity import MaturityCard
from misslens.gui.pages.view import DataPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CARD_GAP, card
from misslens.gui.widgets.controls import box, button, column, row, scrolling
from misslens.reports.content import findings
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec
from misslens.reports.content.words.wording import account_sentence, join_sentences
from misslens.review.identity.keys import key_text
from misslens.review.selection import QueueKind, Selection

_UNMATCHED_COLUMNS = ("Case", "Verdict", "Cause", "Note", "Reviewer", "Date", "Why")
_VALUE_COLUMNS = (Column("Value", ColumnKind.TEXT), Column("Counts as", ColumnKind.TEXT))
_MEANINGS: dict[int | None, str] = {POSITIVE: "positive", NEGATIVE: "negative"}
_DATE_LENGTH = len("YYYY-MM-DD")
_RATERS_HINT = (
    "See how far people agree on the labels. Name the raters' columns, or bring in your colleagues' reviews: "
    "the Review page exports sheets for them to fill in."
)


class LabelsPage(DataPage):
    """Where the labels come from, and the cards that check them. It also serves data that has no scores."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "This page needs a file.")
        self.form = Form(PROVENANCE)
        self.form.edited.connect(workspace.change)
        self.values = _ValuesCard(workspace)
        self.corrections = CorrectionsCard(workspace)
        self.audit = AuditCard(workspace)
        self.maturity = MaturityCard(workspace)
        self.raters = _RatersCard(workspace)
        self.unmatched = _UnmatchedCard(workspace)

        provenance = card("Where the labels come from", self.form)
        left = column(provenance, self.values, self.audit, None, spacing=CARD_GAP)
        right = column(self.maturity, self.corrections, self.raters, None, spacing=CARD_GAP)
        halves = row((left, 1), (right, 1), spacing=CARD_GAP)
        self.fill(scrolling(box(column(self.unmatched, (halves, 1), spacing=CARD_GAP))))

    def draw(self, evaluation: DataEvaluation) -> None:
        self.form.show_settings(evaluation.settings)
        self.audit.setVisible(isinstance(evaluation, ScoredEvaluation))
        self.maturity.setVisible(self.maturity.applies_to(evaluation))
        self.unmatched.setVisible(self.unmatched.has_finding)


class _ValuesCard(FindingCard):
    """What each of the label's values counts as."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "What the labels say")
        self.tools.addWidget(link("Change what they mean…", partial(workspace.dialog_wanted.emit, DialogId.COLUMNS)))

    def describe(self, evaluation: DataEvaluation) -> Finding:
        loaded = self.workspace.loaded
        values = () if loaded is None else loaded.labelling.values
        account = f"{format_count(evaluation.split.row_counts.read, 'row')} read."
        if isinstance(evaluation, ScoredEvaluation):
            unjudged = "" if evaluation.retrieval is None else findings.unjudged(evaluation.retrieval)
            account = join_sentences(account_sentence(evaluation), unjudged)
        if not values:
            inside = "A row is positive when it lies inside an incident." if evaluation.settings.has_incidents else ""
            return Finding(join_sentences(inside, account))

        def cells(index: int) -> list[str]:
            value = values[index]
            return [value.text, _MEANINGS.get(value.meaning, "no label"), f"{value.rows:,}"]

        columns = (*_VALUE_COLUMNS, Column("Ratings" if evaluation.settings.rater else "Rows"))
        return Finding(account, TableSpec(columns, len(values), cells))


class _RatersCard(FindingCard):
    """How far raters and reviewers agree, and how the result moves with whose labels are believed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Raters and colleagues")
        open_disputed = partial(workspace.cases_wanted.emit, Selection(QueueKind.DISPUTED), None)
        self._disputed = button("Disputed cases", open_disputed)
        self.tools.addWidget(self._disputed)
        self._rater_columns = link("Rater columns…", partial(workspace.dialog_wanted.emit, DialogId.LABELS))
        self.tools.addWidget(self._rater_columns)
        self.tools.addWidget(link("Import a sheet…", partial(review_exchange.import_sheet, self, workspace)))
        self.tools.addWidget(link("Merge a project…", partial(review_exchange.merge_project, self, workspace)))

    def describe(self, evaluation: DataEvaluation) -> Finding:
        among_raters = evaluation.prepared.agreement
        among_reviewers = None if evaluation.reviewed is None else evaluation.reviewed.agreement
        text = join_sentences(findings.agreement(among_raters), findings.agreement(among_reviewers))
        self._disputed.setVisible(bool(text))
        self._rater_columns.setVisible(not evaluation.split.dataset.is_reduced)
        return Finding(text or _RATERS_HINT, outcome_tables.raters_table(evaluation))


class _UnmatchedCard(FindingCard):
    """The reviews that match no case in this data, and any doubt about those that do."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Reviews without a case")

    @property
    def has_finding(self) -> bool:
        review_index = self.workspace.analysis.review_index
        return review_index is not None and bool(review_index.unmatched or review_index.reviewed.misfits.doubtful_text)

    def describe(self, evaluation: DataEvaluation) -> Finding:
        review_index = self.workspace.analysis.review_index
        doubt = "" if review_index is None else review_index.reviewed.misfits.doubtful_text
        if review_index is None or not review_index.unmatched:
            return Finding(doubt)
        journal = review_index.journal
        rows = []
        for _key, unmatched in sorted(review_index.unmatched.copy().items()):
            for review, reason in unmatched:
                cause = journal.current_cause(review)
                date = review.time[:_DATE_LENGTH]
                rows.append([key_text(review.key), review.verdict, cause, review.note, review.reviewer, date, reason])
        text = "These match no single case in this data. They are kept, and find their cases again if those return."
        text = f"{text} {doubt}".strip()
        return Finding(text, TableSpec.from_rows(_UNMATCHED_COLUMNS, rows, texts=len(_UNMATCHED_COLUMNS)))
