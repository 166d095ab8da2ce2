"""The Queries page: which queries fail, and on which does another run do better or worse?"""

from functools import partial

from misslens.analysis.analysis import Analysis
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.figure_strip import FigureStrip
from misslens.gui.pages.groups import GroupTableView
from misslens.gui.pages.search_differences import SearchDifferenceView, SearchPair
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import SectionPage
from misslens.gui.state.adding_detectors import add_file
from misslens.gui.state.current_policy import make_detector_main
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CARD_GAP, card
from misslens.gui.widgets.controls import Entry, Picker, box, button, column, label, menu_text, row
from misslens.reading.loading import LoadedData
from misslens.reports.content.groups.search_runs import pair_title, with_texts
from misslens.reports.content.groups.tables import queries_table
from misslens.reports.content.headline_figures import query_figures
from misslens.reports.content.table_spec import TableSpec
from misslens.review.content.search_texts import SearchTexts
from misslens.review.selection import QueueKind, Selection

_NOTICE = "See which queries of a search fail, and what they miss. This needs a query column, or TREC judgements."
_ALONE = ""
_EARLIER = " "
"""No detector has either name."""
_TOOL_GAP = 16
_LONGEST_LINK = 40

_TextsByData = dict[LoadedData, SearchTexts]


class QueriesPage(SectionPage[QueryResults]):
    """The result of each query, worst first; or its difference from another run."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _NOTICE)
        self._offered: list[str] = []
        self._shown = _ALONE
        self._texts: KeptResult[_TextsByData] = KeptResult(
            workspace.jobs, Lane.SEARCH_TEXTS, "Reading the texts", self.refresh
        )

        self.add_remedy(self.build_dialog_button("Pick the query column…", DialogId.RETRIEVAL))
        self.figures = FigureStrip()
        self.table = GroupTableView(workspace, "Queries")
        self.differences = SearchDifferenceView(workspace)
        self.run_picker = Picker("The run to compare with", self._show_run, characters=24)
        self.add_run = link("Compare with another run…", self._add_run)
        self.make_main = link(
            "Make main", self._make_main, "Judge and review the other run, and compare this one with it"
        )
        self.top_entry = Entry("Documents to flag for each query", self._flag_top, characters=9)
        self.top_entry.setPlaceholderText("by score")

        depth = row(label("Flag the top", "muted"), self.top_entry)
        settings = link("Settings…", partial(workspace.dialog_wanted.emit, DialogId.RETRIEVAL))
        tools = row(self.run_picker, self.make_main, self.add_run, None, depth, settings, spacing=_TOOL_GAP)
        open_misses = button("Open its missed documents", self.table.open_misses)
        table_card = card("Queries, worst first", (self.table, ALL_SPARE_ROOM), row(open_misses, None), None)
        self._alone = box(column(self.figures, (table_card, 1), spacing=CARD_GAP))
        self.fill(tools, (self._alone, 1), (self.differences, 1))

    def find_section(self, evaluation: ScoredEvaluation) -> QueryResults | None:
        return evaluation.retrieval

    def draw(self, evaluation: ScoredEvaluation, retrieval: QueryResults) -> None:
        self.top_entry.show_text("" if retrieval.top is None else str(retrieval.top))
        texts = self._texts_so_far()
        pairs = _search_pairs(self.workspace.analysis, evaluation)
        self._offer(pairs, evaluation.split.detector.file_title or "This run")
        pair = pairs.get(self._shown)
        self.make_main.setVisible(pair is not None and self._shown != _EARLIER)
        self._alone.setVisible(pair is None)
        self.differences.setVisible(pair is not None)
        if pair is None:
            self.figures.show_figures(query_figures(retrieval))
            self.table.show_groups(retrieval.groups, self._queries_table(retrieval, texts))
        else:
            self.make_main.setText(menu_text(f"Make {pair.difference.second_name} main", _LONGEST_LINK))
            if texts:
                pair = pair._replace(texts=(texts[pair.first_data], texts[pair.second_data]))
            self.differences.show_pair(pair)

    def _queries_table(self, retrieval: QueryResults, texts: _TextsByData | None) -> TableSpec:
        table = queries_table(retrieval)
        loaded = self.workspace.loaded
        if loaded is None or not texts:
            return table
        return with_texts(table, lambda index: texts[loaded].of_query(retrieval.groups.breakdown.names[index]))

    def _texts_so_far(self) -> _TextsByData | None:
        """None until a job has read them. Review says what is wrong with a file."""
        paths = self.workspace.settings.texts
        if not paths:
            return None
        earlier = self.workspace.analysis.earlier
        datasets = list(filter(None, (self.workspace.loaded, earlier.loaded if earlier else None)))
        return self._texts.get((datasets, paths), partial(_read_texts, datasets, paths))

    def _offer(self, pairs: dict[str, SearchPair], main_name: str) -> None:
        """A run that was just added comes forward; of several, the best."""
        new = [key for key in pairs if key not in self._offered]
        self._offered = list(pairs)
        if new:
            self._shown = max(new, key=lambda key: pairs[key].difference.of(NDCG).mean)
        choices = {key: pair_title(pair.difference) for key, pair in pairs.items()}
        self.run_picker.offer({_ALONE: f"{main_name} alone", **choices}, self._shown)
        self.run_picker.setVisible(bool(pairs))

    def _show_run(self, key: str) -> None:
        self._shown = key
        self.refresh()

    def _add_run(self) -> None:
        loaded = self.workspace.loaded
        near = loaded.path if loaded else None
        path = files.ask_file_to_open(self.window(), "The run to set against this one", near, files.ANY_FILE)
        if path is not None:
            add_file(self.workspace, path)

    def _make_main(self) -> None:
        make_detector_main(self.workspace, self._shown)

    def _flag_top(self, text: str) -> None:
        # A threshold on scores means nothing for ranks, nor one on ranks for scores.
        self.workspace.change({"top": text, "threshold": None, "current": None, "compare_threshold": None})


def _read_texts(datasets: list[LoadedData], paths: tuple[str, ...]) -> _TextsByData:
    return {loaded: SearchTexts(loaded, paths) for loaded in datasets}


def _search_pairs(analysis: Analysis, evaluation: ScoredEvaluation) -> dict[str, SearchPair]:
    loaded = analysis.loaded
    assert loaded is not None
    pairs = {}
    for run in evaluation.compared_search_runs:
        lost = Selection(QueueKind.ONLY_FIRST, detector=run.detector.name)
        gained = Selection(QueueKind.ONLY_SECOND, detector=run.detector.name)
        pairs[run.detector.name] = SearchPair(run.difference, loaded, loaded, lost, gained)
    change = evaluation.change
    if change is not None and change.search is not None and analysis.earlier is not None:
        lost = Selection(QueueKind.MISSED_SINCE)
        gained = Selection(QueueKind.CAUGHT_SINCE)
        pairs[_EARLIER] = SearchPair(change.search, analysis.earlier.loaded, loaded, lost, gained)
    return pairs
