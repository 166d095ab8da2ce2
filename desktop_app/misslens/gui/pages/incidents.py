"""The Incidents page: which incidents are caught, and how soon?"""

from enum import StrEnum
from functools import partial

from PySide6.QtWidgets import QSplitter

from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.figure_strip import FigureStrip
from misslens.gui.pages.timeline import TimelineView
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.incident_cases import review_incident
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CHART_PADDING, card, card_splitter
from misslens.gui.widgets.controls import Picker
from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.charts.delay_charts import detected_chart, trade_chart
from misslens.reports.content.groups.tables import incidents_table
from misslens.reports.content.headline_figures import incident_figures, page_figures
from misslens.review.selection import Selection

_NOTICE = (
    "Count each incident once, however many alerts it raises, and see how soon it is caught. "
    "This needs a log of incidents, a column of incident ids, or runs of positive rows."
)
_MOST_ENTITIES_OFFERED = 2_000


class _DelayPlot(StrEnum):
    """A plot of how soon incidents are detected. The value is its title in the list."""

    DETECTED = "Share detected"
    TRADE_OFF = "Delay against false alarms"


class IncidentsPage(SectionPage[Detection]):
    """The timeline of scores, the table of incidents, and a plot of their delays."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _NOTICE)
        self.add_remedy(self.build_dialog_button("Set up incidents…", DialogId.INCIDENTS))
        self.figures = FigureStrip(link("Deadline and log…", partial(workspace.dialog_wanted.emit, DialogId.INCIDENTS)))
        self.figures.opened.connect(lambda queue: workspace.cases_wanted.emit(Selection(queue), None))

        self._offered_entities: Grouping | None = None
        self.entity_picker = Picker("Entity", self._show_entity, flat=True)
        self.timeline = TimelineView(workspace, Lane.TIMELINE, self.entity_picker)

        self.plot_picker = Picker("Kind of plot", lambda _: self.refresh(), flat=True)
        self.plot_picker.offer({plot: plot.value for plot in _DelayPlot}, _DelayPlot.DETECTED)
        self.chart = self.chart_view(self.plot_picker)

        self._timeline_card = card("", self.timeline, padding=CHART_PADDING)
        self._chart_card = card("", self.chart, padding=CHART_PADDING)

        self.table = TableView("Incidents")
        self.table.moved.connect(self._zoom_to_current_incident)
        self.table.row_activated.connect(self._review_incident)
        self.fill(self.figures, (self._build_cards(), 1))

    def _build_cards(self) -> QSplitter:
        review = link("Review this incident", self._review_current_incident)
        table_card = card("Incidents, missed ones first", (self.table, 1), tools=[review])
        lower_half = card_splitter(table_card, self._chart_card, sizes=(2, 1))
        return card_splitter(self._timeline_card, lower_half, sizes=(1, 1), vertical=True)

    def find_section(self, evaluation: ScoredEvaluation) -> Detection | None:
        detection = evaluation.validation.detection
        if detection is None or len(detection.incidents) == 0:
            return None
        return detection

    def draw(self, evaluation: ScoredEvaluation, detection: Detection) -> None:
        self.figures.show_figures([*incident_figures(detection), *page_figures(evaluation)])

        self.timeline.start_on_first_miss(detection)
        entities = evaluation.split.dataset.entity
        self.entity_picker.setVisible(entities is not None)
        if entities is not None and entities is not self._offered_entities:
            self._offer_entities(entities)

        self._timeline_card.setVisible(detection.has_times)
        self._chart_card.setVisible(detection.has_times)
        if detection.has_times:
            self.chart.show_chart(self._build_delay_chart(evaluation, detection))
        self.table.show_table(incidents_table(evaluation, detection))

    def _offer_entities(self, entities: Grouping) -> None:
        """Lists the first entities, and the one on the timeline wherever it comes."""
        self._offered_entities = entities
        names = entities.values
        choices: dict[int | None, str] = {None: f"every {entities.name}"}
        for code in range(1, min(len(names), _MOST_ENTITIES_OFFERED)):
            choices[code] = names[code]
        shown_code = self.timeline.entity
        if shown_code and shown_code < len(names):
            choices[shown_code] = names[shown_code]
        self.entity_picker.offer(choices, shown_code)

    def _build_delay_chart(self, evaluation: ScoredEvaluation, detection: Detection) -> Chart:
        delay_trade = evaluation.prepared.delay_trade
        if self.plot_picker.key is _DelayPlot.TRADE_OFF and delay_trade is not None:
            return trade_chart(evaluation, detection, delay_trade)
        return detected_chart(detection)

    def _show_entity(self, code: int | None) -> None:
        self.timeline.show_entity(code)

    def _zoom_to_current_incident(self) -> None:
        if self.table.index is None:
            return
        self.timeline.show_incident(self.table.index)
        # The timeline may have moved to another entity, which the list must show.
        self._offered_entities = None
        self.refresh()

    def _review_current_incident(self) -> None:
        place = max(0, self.table.place)
        self._review_incident(self.table.table_spec.index(place))

    def _review_incident(self, index: int) -> None:
        evaluation = self.workspace.evaluation
        detection = self.find_section(evaluation) if isinstance(evaluation, ScoredEvaluation) else None
        if detection is not None:
            review_incident(self.workspace, int(detection.incidents.numbers[index]))
