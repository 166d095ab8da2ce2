"""The system's file dialogs."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from misslens.settings.spec import SettingSpec

DATA_FILTER = (
    "Data and projects (*.csv *.tsv *.txt *.gz *.zip *.parquet *.json *.jsonl *.ndjson *.xlsx *.xls *.ods "
    "*.npz *.npy *.run *.trec *.misslens);;All files (*)"
)
ANY_FILE = "All files (*)"
"""Search runs and their judgements have no usual suffix."""
PROJECT_FILTER = "MissLens projects (*.misslens)"


def ask_file_to_open(parent: QWidget, title: str, near: Path | None, kinds: str = DATA_FILTER) -> Path | None:
    """Asks for an existing file, starting in the folder that holds `near`. Returns None if the user cancels."""
    name, _chosen_filter = QFileDialog.getOpenFileName(parent, title, _starting_folder(near), kinds)
    return Path(name) if name else None


def ask_files_to_open(parent: QWidget, title: str, near: Path | None) -> list[Path]:
    """The same for one file or several. There are none if the user cancels."""
    names, _chosen_filter = QFileDialog.getOpenFileNames(parent, title, _starting_folder(near), DATA_FILTER)
    return [Path(name) for name in names]


def ask_file_for_setting(parent: QWidget, spec: SettingSpec, near: Path | None) -> Path | None:
    return ask_file_to_open(parent, spec.label, near, ANY_FILE if spec.name == "qrels" else DATA_FILTER)


def ask_folder(parent: QWidget, title: str, near: Path | None) -> Path | None:
    """Asks for a folder, starting in the one that holds `near`. Returns None if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, _starting_folder(near))
    return Path(name) if name else None


def ask_file_to_save(parent: QWidget, title: str, proposed: Path, other_suffixes: Sequence[str] = ()) -> Path | None:
    """Asks where to save. The name ends as the proposed one does, or in another suffix. None if the user cancels."""
    suffixes = [proposed.suffix, *other_suffixes]
    suffix_by_filter = {f"{suffix.removeprefix('.').upper()} (*{suffix})": suffix for suffix in suffixes}
    dialog = QFileDialog(parent, title, str(proposed), ";;".join(suffix_by_filter))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(proposed.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffix_by_filter.get(name, proposed.suffix)))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    default_suffix = dialog.defaultSuffix()
    dialog.deleteLater()
    if chosen is None or chosen.suffix.lower() in suffixes:
        return chosen
    return chosen.with_name(f"{chosen.name}.{default_suffix}")


def _starting_folder(near: Path | None) -> str:
    return str(near.parent) if near else ""
