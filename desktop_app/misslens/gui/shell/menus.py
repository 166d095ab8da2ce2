"""The menus, as data."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from misslens import __version__
from misslens.analysis.command import command_line
from misslens.gui.dialogs import messages, review_exchange
from misslens.gui.dialogs.cache_dialog import CacheDialog
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.fix.hand_over import copy_as_sql, copy_in_words
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.opener import Opener
from misslens.gui.shell.recent_files import recent_entry
from misslens.gui.shell.samples import samples
from misslens.gui.state.proposed_paths import proposed_path
from misslens.gui.state.threshold import step_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets import files, theme
from misslens.gui.widgets.controls import menu_text
from misslens.project.runs import Location
from misslens.project.store import SUFFIX
from misslens.reading.locations import location_of
from misslens.reading.warehouse.databases import has_drivers
from misslens.resources import resource

_LICENCES = (
    f"The licences and notices of all its libraries are in {resource('licences')}."
    if getattr(sys, "frozen", False)
    else "Its libraries are installed separately, each under its own licence."
)
_ABOUT = (
    f"MissLens {__version__}\n\nSee the errors a detector hides, and what they cost.\n"
    "It uses the network only to read a database that you name or confirm, and never changes your data."
    f"\n\nIt uses Qt and PySide under the GNU LGPL, version 3. {_LICENCES}"
)


class Needs(Enum):
    """What there must be for a command to be enabled."""

    NOTHING = auto()
    ANALYSIS = auto()
    """Data or a typed matrix."""
    DATA = auto()
    SCORES = auto()
    EVERY_ROW = auto()
    """Data of which no engine only counted some cases."""
    WHOLE_TABLE = auto()
    """Data of which no engine only counted any row, not even one that is filtered out."""
    UNDONE_STEP = auto()


@dataclass(frozen=True)
class Command:
    """One item of a menu."""

    text: str
    run: Callable[[], object]
    keys: str = ""
    needs: Needs = Needs.NOTHING

    @property
    def name(self) -> str:
        """The text without its marks."""
        return self.text.replace("&", "").rstrip("…")


MenuItem = Command | QMenu | None
"""A command, a submenu, or None for a separator."""


class Menus:
    """Fills the window's menu bar, and enables each command while it can be used."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, opener: Opener, turn_to: Callable[[PageId], None]
    ) -> None:
        self._window = window
        self._workspace = workspace
        self._opener = opener
        self._turn_to = turn_to
        self.actions: dict[str, QAction] = {}
        """By the command's name."""
        self._needs: dict[QAction, Needs] = {}
        self._recent_menu = QMenu("Open &recent", window)
        self._recent_menu.aboutToShow.connect(self._list_recent_files)
        self._add_menu("&File", self._file_items())
        self._add_menu("&Edit", self._edit_items())
        self._add_menu("&Analysis", self._analysis_items())
        self._add_menu("&View", self._view_items())
        self._add_menu("&Help", self._help_items())
        workspace.changed.connect(self._enable_commands)
        self._enable_commands()

    def _file_items(self) -> list[MenuItem]:
        opener = self._opener
        import_sheet = partial(review_exchange.import_sheet, self._window, self._workspace)
        write_labels = partial(review_exchange.write_labels, self._window, self._workspace)
        merge_project = partial(review_exchange.merge_project, self._window, self._workspace)
        return [
            Command("&Open…", opener.browse, "Ctrl+O"),
            Command("Open a &folder…", partial(opener.browse, folder=True)),
            *([Command("Open a &database table…", opener.open_database)] if has_drivers() else []),
            self._recent_menu,
            self._build_samples_menu(),
            Command("&Paste a table", opener.paste, "Ctrl+Shift+V"),
            Command("Re&load the data", opener.reload, "F5", Needs.DATA),
            Command("&Type a matrix", opener.type_matrix, "Ctrl+N"),
            Command("Add &next run…", self._opens(DialogId.NEXT_RUN), "Ctrl+Shift+N", Needs.DATA),
            None,
            Command("Save project &as…", self._save_as, "Ctrl+Shift+S", Needs.ANALYSIS),
            Command("&Import a review sheet…", import_sheet, needs=Needs.DATA),
            Command("Mer&ge a project…", merge_project, needs=Needs.DATA),
            Command("Export corrected la&bels…", write_labels, needs=Needs.WHOLE_TABLE),
            Command("&Export report…", self._opens(DialogId.EXPORT), "Ctrl+E", Needs.ANALYSIS),
            None,
            Command("&Close", self._workspace.close_data, "Ctrl+W", Needs.ANALYSIS),
            Command("&Quit", self._window.close, "Ctrl+Q"),
        ]

    def _edit_items(self) -> list[MenuItem]:
        undo = self._workspace.undo
        return [
            Command("&Undo", undo, "Ctrl+Z", Needs.ANALYSIS),
            Command("&Redo", partial(undo, redo=True), "Ctrl+Shift+Z; Ctrl+Y", Needs.UNDONE_STEP),
            None,
            Command("Copy the co&mmand", self._copy_command, "Ctrl+Shift+C", Needs.ANALYSIS),
            Command("Copy the policy in &words", partial(copy_in_words, self._workspace), needs=Needs.SCORES),
            Command("Copy the policy as &SQL", partial(copy_as_sql, self._workspace), needs=Needs.SCORES),
            Command("Reviewer's &name…", self._ask_reviewer_name),
            Command("&Cache…", lambda: CacheDialog(self._window).open()),
        ]

    def _analysis_items(self) -> list[MenuItem]:
        step = partial(step_threshold, self._workspace)
        return [
            Command("&Data…", self._opens(DialogId.COLUMNS), "Ctrl+D", Needs.DATA),
            Command("&Costs…", self._opens(DialogId.COSTS), "Ctrl+K", Needs.ANALYSIS),
            Command("Choose &metrics…", self._opens(DialogId.METRICS), needs=Needs.ANALYSIS),
            Command("Re&quirements…", self._opens(DialogId.REQUIREMENTS), needs=Needs.ANALYSIS),
            Command("&Held-out data…", self._opens(DialogId.HELD_OUT), needs=Needs.DATA),
            Command("&Other detectors…", self._opens(DialogId.OTHER_DETECTORS), needs=Needs.EVERY_ROW),
            Command("&Earlier run…", self._opens(DialogId.EARLIER_RUN), needs=Needs.DATA),
            Command("C&urrent threshold…", self._opens(DialogId.CURRENT_THRESHOLD), needs=Needs.DATA),
            Command("&Another prevalence…", self._opens(DialogId.PREVALENCE), needs=Needs.ANALYSIS),
            Command("&F-beta…", self._opens(DialogId.F_BETA), needs=Needs.ANALYSIS),
            None,
            Command("&Raise the threshold", partial(step, higher=True), "Ctrl+]", Needs.DATA),
            Command("&Lower the threshold", partial(step, higher=False), "Ctrl+[", Needs.DATA),
        ]

    def _view_items(self) -> list[MenuItem]:
        pages = []
        for number, page_id in enumerate(PageId, start=1):
            needs = Needs.WHOLE_TABLE if page_id in (PageId.INCIDENTS, PageId.QUERIES) else Needs.DATA
            pages.append(Command(page_id.value, partial(self._turn_to, page_id), f"Ctrl+{number}", needs))
        return [*pages, None, self._build_appearance_menu()]

    def _help_items(self) -> list[MenuItem]:
        return [
            Command("&Keyboard shortcuts", self._show_shortcuts, "F1"),
            Command("&About MissLens", partial(messages.show_message, self._window, "About MissLens", _ABOUT)),
        ]

    def _opens(self, dialog_id: DialogId) -> Callable[[], None]:
        return partial(self._workspace.dialog_wanted.emit, dialog_id)

    def _add_menu(self, title: str, items: list[MenuItem]) -> None:
        menu = self._window.menuBar().addMenu(title)
        menu.aboutToShow.connect(self._name_undo_and_redo)
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, QMenu):
                menu.addMenu(item)
            else:
                self._add_command(menu, item)

    def _add_command(self, menu: QMenu, command: Command) -> None:
        # The partial hides the function's optional parameters, which Qt would fill with the action's checked state.
        action = menu.addAction(command.text, partial(command.run))
        action.setShortcuts(QKeySequence.listFromString(command.keys))
        self.actions[command.name] = action
        self._needs[action] = command.needs

    def _build_samples_menu(self) -> QMenu:
        menu = QMenu("Open a sa&mple", self._window)
        for sample in samples():
            menu.addAction(sample.title, partial(self._opener.open_sample, sample))
        return menu

    def _build_appearance_menu(self) -> QMenu:
        menu = QMenu("&Appearance", self._window)
        one_of_them = QActionGroup(menu)
        scheme_in_use = self._workspace.preferences.get("scheme", "System")
        for scheme in theme.SCHEMES:
            action = menu.addAction(scheme, partial(self._use_scheme, scheme))
            one_of_them.addAction(action)
            action.setCheckable(True)
            action.setChecked(scheme == scheme_in_use)
            self.actions[scheme] = action
        return menu

    def _enable_commands(self) -> None:
        workspace = self._workspace
        is_met = {
            Needs.NOTHING: True,
            Needs.ANALYSIS: workspace.is_open,
            Needs.DATA: workspace.loaded is not None,
            Needs.SCORES: workspace.loaded is not None and workspace.settings.score is not None,
            Needs.EVERY_ROW: workspace.loaded is not None and not workspace.loaded.dataset.hides_cases,
            Needs.WHOLE_TABLE: workspace.loaded is not None and not workspace.loaded.dataset.is_reduced,
            Needs.UNDONE_STEP: bool(workspace.history.undone),
        }
        for action, needs in self._needs.items():
            must_wait = needs is not Needs.NOTHING and workspace.analysis.is_first_look
            action.setEnabled(is_met[needs] and not must_wait)

    def _name_undo_and_redo(self) -> None:
        for verb in ("Undo", "Redo"):
            step = self._workspace.history.upcoming(redo=verb == "Redo")
            text = f"&{verb} {menu_text(step.description)}" if step else f"&{verb}"
            self.actions[verb].setText(text)

    def _list_recent_files(self) -> None:
        menu = self._recent_menu
        menu.clear()
        for path in self._workspace.preferences.recent:
            menu.addAction(menu_text(recent_entry(path).name), partial(self._opener.open, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _use_scheme(self, scheme: str) -> None:
        self._workspace.preferences.set("scheme", scheme)
        theme.apply(scheme)

    def _save_as(self) -> None:
        path = files.ask_file_to_save(self._window, "Save the project as", proposed_path(self._workspace, SUFFIX))
        if path is not None:
            self._opener.save_as(path)

    def _copy_command(self) -> None:
        workspace = self._workspace
        workspace.save()
        settings = workspace.settings
        for search in workspace.searches:
            settings = search.settings_to_report(settings)
        project = workspace.analysis.project
        run = project.run.name if project is not None and len(project.runs) > 1 else None
        login = None if project is None else project.login
        QGuiApplication.clipboard().setText(command_line(_data_to_evaluate(workspace), settings, run, login))
        workspace.announced.emit("Copied the command that reproduces these figures.")

    def _ask_reviewer_name(self) -> None:
        preferences = self._workspace.preferences

        def keep(name: str) -> None:
            preferences.set("reviewer", name.strip())

        prompt = "Your reviews are saved under this name:"
        messages.ask_name(self._window, "Reviewer's name", prompt, keep, [preferences.reviewer])

    def _show_shortcuts(self) -> None:
        shortcuts = []
        for name, action in self.actions.items():
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            if keys:
                shortcuts.append((name, keys))
        messages.show_shortcuts(self._window, shortcuts)


def _data_to_evaluate(workspace: Workspace) -> Location:
    """The project if it holds reviews, a lock or runs, which no option can state, and else the data."""
    project = workspace.analysis.project
    if project is not None and (project.journal.by_uid or len(project.runs) > 1):
        return project.path
    return location_of(workspace.loaded.source) if workspace.loaded else None
