"""The system's file dialogs."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

DATA = (
    "Data and projects (*.csv *.tsv *.txt *.gz *.parquet *.json *.jsonl *.ndjson *.xlsx *.xls *.ods *.misslens);;"
    "All files (*)"
)
PROJECTS = "MissLens projects (*.misslens)"


def to_open(parent: QWidget, title: str, near: Path | None, kinds: str = DATA) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, str(near.parent) if near else "", kinds)[0]
    return Path(name) if name else None


def folder(parent: QWidget, title: str, near: Path | None) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(near.parent) if near else "")
    return Path(name) if name else None


def to_save(parent: QWidget, title: str, proposed: Path) -> Path | None:
    """The name always ends as the proposed one does."""
    dialog = QFileDialog(parent, title, str(proposed), f"{proposed.suffix[1:].upper()} (*{proposed.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(proposed.suffix)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen is None or chosen.suffix.lower() == proposed.suffix:
        return chosen
    return chosen.with_name(chosen.name + proposed.suffix)
