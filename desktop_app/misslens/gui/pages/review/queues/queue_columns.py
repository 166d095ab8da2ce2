"""Which columns a queue has, in what order, and which of them show unasked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from misslens.analysis.choices.condition_examples import example_comparison
from misslens.core.formatting import money_format
from misslens.core.text import is_missing
from misslens.evaluation.comparison.ranking import RankedDetector
from misslens.evaluation.data.case_ref import CaseRef, CaseRefs
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.policies.deciding import THRESHOLD
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reading.columns.categories import looks_numeric
from misslens.reading.loading import LoadedData
from misslens.reports.content.policy.deciders import decision_text
from misslens.reports.content.table_spec import Column, ColumnKind, Growth
from misslens.reports.content.words.score_format import has_graded_scores, score_format
from misslens.review.case_rows import CaseOutcome, case_outcomes, source_cells
from misslens.review.content.cells import one_line
from misslens.review.content.kinds import ContentKind, content_columns, with_item_columns
from misslens.review.detector_queues import own_score
from misslens.review.selection import QUEUES_OF_COMPARISON, QUEUES_OF_NEGATIVES, QueueKind, QueueOrder

_QUEUES_OF_ONE_OUTCOME = (*CELLS, *QUEUES_OF_COMPARISON, QueueKind.AUDIT, QueueKind.UNLABELLED, QueueKind.CLASSIFIED)
_QUEUES_OF_VERDICTS = (QueueKind.REVIEWED, QueueKind.DISPUTED, QueueKind.AUDIT, QueueKind.UNLABELLED)
_MOST_TELLING = 4
_MOST_BESIDE_TEXT = 2
_LONGEST_ROOM_KEPT = 24
"""In characters. A longer cell is cut, unless there is width to spare."""


class Presence(Enum):
    """When a column shows, unless the reviewer has chosen."""

    ALWAYS = auto()
    ONCE_FILLED = auto()
    IF_ROOM = auto()
    ON_REQUEST = auto()


class CaseFacts(NamedTuple):
    """What no review changes about a case."""

    case: CaseRef
    outcome: CaseOutcome
    source: Sequence[str]
    """A text for each of `loaded.columns`."""


def fetch_facts(loaded: LoadedData, evaluation: DataEvaluation, cases: CaseRefs) -> list[CaseFacts]:
    rows = zip(cases, case_outcomes(evaluation, cases), source_cells(loaded, cases), strict=True)
    return [CaseFacts(*row) for row in rows]


@dataclass(frozen=True, eq=False)
class QueueColumn:
    """A column of the queue, and the order that a click on its heading asks for."""

    column: Column
    presence: Presence
    order: QueueOrder | None = None
    source_name: str | None = None
    """The source column that it shows, and is ordered by."""


class FactColumn(NamedTuple):
    """A column that no review changes, and how its cells are written."""

    queue_column: QueueColumn
    cell_of: Callable[[CaseFacts], str]


MARK = QueueColumn(
    Column("", ColumnKind.TEXT, widest_text="✓", title="Reviewed", growth=Growth.NONE),
    Presence.ALWAYS,
    QueueOrder.UNREVIEWED,
)
CAUSE = QueueColumn(
    Column("Cause", ColumnKind.TEXT, widest_text="a short cause"), Presence.ONCE_FILLED, QueueOrder.CAUSE
)


def verdict_column(kind: str) -> QueueColumn:
    """Elsewhere the mark says enough."""
    presence = Presence.ONCE_FILLED if kind in _QUEUES_OF_VERDICTS else Presence.ON_REQUEST
    return QueueColumn(Column("Verdict", ColumnKind.TEXT, widest_text="label-wrong"), presence)


@dataclass(frozen=True)
class ColumnChooser:
    """Picks the columns that say most of a queue's cases, going by a sample of them."""

    loaded: LoadedData
    evaluation: DataEvaluation
    kind: str
    sample: Sequence[CaseFacts]
    visible_names: Sequence[str]
    """The source columns that the reviewer may see."""
    id_names: Sequence[str]
    telling_names: Sequence[str]
    detector: RankedDetector | None = None
    """The one whose queue it is, when detectors are compared."""

    @property
    def costs_differ(self) -> bool:
        return len({facts.outcome.cost for facts in self.sample} - {None}) > 1 and self._has_own_costs

    @property
    def _has_own_costs(self) -> bool:
        return bool(self.evaluation.cost_model.per_case or self.evaluation.settings.weight)

    @property
    def _is_blind(self) -> bool:
        return self.kind == QueueKind.AUDIT

    def columns(self) -> list[FactColumn]:
        columns = [*self._computed_columns(), *self._source_columns()]
        if not self.id_names and not self._has_only_incidents and self.loaded.has_row_numbers:
            has_text = any(column.column.growth is Growth.ALL for column, _ in columns)
            presence = Presence.ON_REQUEST if has_text else Presence.IF_ROOM
            columns.append(self._build("Row", _row_number, ColumnKind.NUMBER, presence, QueueOrder.FILE))
        return columns

    def example_condition(self) -> str:
        """A condition on these very cases, to show how one is written."""
        kinds = content_columns(self.loaded, blind=self._is_blind)
        names = [
            name for name in self.telling_names if name in self.visible_names and name != self.loaded.settings.time
        ]
        examples = (example_comparison(name, self._cells(name), kinds.get(name)) for name in names)
        return next(filter(None, examples), "")

    def _computed_columns(self) -> list[FactColumn]:
        columns = []
        if any(facts.case.is_incident for facts in self.sample):
            columns.append(self._build("Incident", self._incident_name, order=QueueOrder.FILE, growth=Growth.ALL))
        if self._is_blind:
            return columns
        if self.kind not in _QUEUES_OF_ONE_OUTCOME:
            presence = Presence.ALWAYS if isinstance(self.evaluation, ScoredEvaluation) else Presence.ON_REQUEST
            columns.append(self._build("Outcome", lambda facts: facts.outcome.outcome, presence=presence))
        if self._has_own_costs:
            columns.append(self._cost_column())
        if has_graded_scores(self.evaluation):
            columns.append(self._score_column())
        if self.detector is not None and not self.detector.is_main:
            columns.append(self._compared_score_column(self.detector))
        if self.evaluation.threshold_analysis.trace is not None:
            columns.append(self._decision_column())
        return columns

    def _decision_column(self) -> FactColumn:
        """It takes room only if it would say more than "threshold"."""
        decisions = [facts.outcome.decision for facts in self.sample if facts.outcome.decision is not None]
        has_news = any(decision.decider != THRESHOLD or decision.is_automatic is not None for decision in decisions)
        presence = Presence.ALWAYS if has_news else Presence.ON_REQUEST
        return self._build("Decided by", lambda facts: decision_text(facts.outcome.decision), presence=presence)

    def _incident_name(self, facts: CaseFacts) -> str:
        spans = self.loaded.spans
        return spans.name(facts.case.incident_number) if facts.case.is_incident and spans is not None else ""

    def _cost_column(self) -> FactColumn:
        write_money = money_format([facts.outcome.cost or 0 for facts in self.sample])

        def write(facts: CaseFacts) -> str:
            return "" if facts.outcome.cost is None else write_money(facts.outcome.cost)

        presence = Presence.ALWAYS if self.costs_differ else Presence.ON_REQUEST
        name = "Cost" if self.evaluation.settings.costs_are_stated else "Weight"
        return self._build(name, write, ColumnKind.NUMBER, presence, QueueOrder.COSTLIEST)

    def _score_column(self) -> FactColumn:
        write = score_format([facts.outcome.score for facts in self.sample], self.evaluation.threshold)
        if self.detector is not None and not self.detector.is_main:
            name = self.evaluation.split.detector.title
        elif self.evaluation.settings.top:
            name = "Rank"
        elif self._has_only_incidents:
            name = "Peak"
        else:
            name = "Score"
        return self._build(name, lambda facts: write(facts.outcome.score), ColumnKind.NUMBER, order=QueueOrder.SCORE)

    def _compared_score_column(self, compared: RankedDetector) -> FactColumn:
        write = score_format([own_score(compared, facts.case) for facts in self.sample], compared.point.threshold)
        title = compared.detector.title
        return self._build(title, lambda facts: write(own_score(compared, facts.case)), ColumnKind.NUMBER)

    def _source_columns(self) -> list[FactColumn]:
        """The text, then those that show if there is room, and then the rest."""
        kinds = content_columns(self.loaded, blind=self._is_blind)
        filled_names = [name for name in self.visible_names if self._is_filled(name)]
        readable = [name for name in filled_names if kinds.get(name) not in (None, ContentKind.PICTURE)]
        text_names = sorted(readable, key=self._variety, reverse=True)[:1]
        presences = dict.fromkeys(text_names, Presence.ALWAYS)
        too_long = set(with_item_columns(self.loaded.table, readable))
        short_names = [name for name in filled_names if name not in too_long]
        pictures = [name for name in short_names if name in kinds]
        for name in (*self._worth_room(short_names, has_text=bool(text_names)), *pictures):
            presences.setdefault(name, Presence.IF_ROOM)

        shown_order = {name: position for position, name in enumerate(presences)}
        visible_names = set(self.visible_names)
        numbered = [(number, name) for number, name in enumerate(self.loaded.columns) if name in visible_names]
        numbered.sort(key=lambda pair: shown_order.get(pair[1], len(shown_order)))
        return [self._source_column(number, presences.pop(name, None), kinds.get(name)) for number, name in numbered]

    def _worth_room(self, names: Sequence[str], *, has_text: bool) -> list[str]:
        """Those of these columns that show if they fit, the most wanted first."""
        settings = self.loaded.settings
        wanted: list[str | None] = [*self._class_columns(), *settings.rater]
        if self.loaded.spans is not None and not self._has_only_incidents:
            # A row of a signal is known by where and when it is.
            wanted += [settings.entity, settings.time]
        cost_name = settings.cost_fp_column if self.kind in QUEUES_OF_NEGATIVES else settings.cost_fn_column
        said_by_cost = cost_name if self.costs_differ and not self._is_blind else None
        telling = [name for name in self.telling_names if name in names and name != said_by_cost]
        if has_text:
            wanted += telling[:_MOST_BESIDE_TEXT]
        elif self._has_only_incidents:
            wanted += [name for name in (*telling, *names) if not self._is_in_incident_names(name)]
        else:
            wanted += [*telling, *self.id_names][:_MOST_TELLING]
        return [name for name in wanted if name is not None and name in names]

    @property
    def _has_only_incidents(self) -> bool:
        return bool(self.sample) and all(facts.case.is_incident for facts in self.sample)

    def _is_in_incident_names(self, name: str) -> bool:
        if name not in self.visible_names:
            return False
        return all(
            cell in self._incident_name(facts) for cell, facts in zip(self._cells(name), self.sample, strict=True)
        )

    def _class_columns(self) -> list[str]:
        """Among several classes, the outcome does not say which a case has or was taken for."""
        settings = self.loaded.settings
        if not self.loaded.class_names:
            return []
        names = filter(None, (settings.label, settings.predicted or settings.confidence_of))
        return [name for name in names if name in self.visible_names and self._variety(name) > 1]

    def _cells(self, name: str) -> list[str]:
        number = self.loaded.columns.index(name)
        return [facts.source[number] for facts in self.sample]

    def _is_filled(self, name: str) -> bool:
        return not all(map(is_missing, self._cells(name)))

    def _variety(self, name: str) -> int:
        return len(set(self._cells(name)))

    def _source_column(self, number: int, presence: Presence | None, content: ContentKind | None) -> FactColumn:
        table = self.loaded.table
        name = self.loaded.columns[number]
        is_numeric = number < len(table.names) and looks_numeric(table, number)
        return self._build(
            name,
            partial(_source_cell, number, content),
            ColumnKind.NUMBER if is_numeric else ColumnKind.TEXT,
            presence or Presence.ON_REQUEST,
            growth=Growth.ALL if presence is Presence.ALWAYS else Growth.SHARE,
            source_name=name,
        )

    def _build(
        self,
        name: str,
        cell_of: Callable[[CaseFacts], str],
        kind: ColumnKind = ColumnKind.TEXT,
        presence: Presence = Presence.ALWAYS,
        order: QueueOrder | None = None,
        *,
        growth: Growth = Growth.SHARE,
        source_name: str | None = None,
    ) -> FactColumn:
        widest_text = ""
        if presence is not Presence.ON_REQUEST and growth is not Growth.ALL:
            widest_text = max(map(cell_of, self.sample), key=len, default="")[:_LONGEST_ROOM_KEPT]
        column = Column(name, kind, widest_text=widest_text, growth=growth)
        return FactColumn(QueueColumn(column, presence, order, source_name), cell_of)


def _row_number(facts: CaseFacts) -> str:
    return "" if facts.case.is_incident else f"{facts.case.row + 1:,}"


def _source_cell(number: int, content: ContentKind | None, facts: CaseFacts) -> str:
    cell = facts.source[number]
    return cell if content is None else one_line(content, cell)
