"""Which settings each form holds, as their specs say, and how the window's messages name their controls."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from misslens.core.errors import Choice, InputError, Question
from misslens.gui.dialogs.ids import DialogId
from misslens.settings.settings import SPECS, TOPICS
from misslens.settings.spec import FormPlace, SettingSpec, Topic
from misslens.settings.topics.provenance import ProvenanceSettings
from misslens.settings.topics.report import ReportSettings

_OPTION = re.compile(r"(?<![\w“-])--[a-z][a-z-]*")
_SPECS_BY_OPTION = {spec.option: spec for spec in SPECS.values()}


class DialogContent(NamedTuple):
    """The opening sentence of a settings dialog, and the settings on its form."""

    intro: str
    specs: tuple[SettingSpec, ...]


class WindowQuestion(NamedTuple):
    """An error in the window's words, with the answers to offer."""

    text: str
    choices: Sequence[Choice]


def _form_specs(topic: Topic) -> tuple[SettingSpec, ...]:
    repeated = [SPECS[name] for name in topic.also_shows]
    declared = [spec for spec in TOPICS[topic] if not spec.has_own_control and spec.own_dialog is None]
    return (*repeated, *declared)


def _build_dialogs() -> dict[DialogId, DialogContent]:
    dialogs = {}
    for topic in TOPICS:
        if topic.place is FormPlace.DIALOG:
            dialogs[DialogId(topic.title)] = DialogContent(topic.intro, _form_specs(topic))
    for spec in SPECS.values():
        if spec.own_dialog is not None:
            dialogs[DialogId(spec.own_dialog.title)] = DialogContent(spec.own_dialog.intro, (spec,))
    return dialogs


DATA_TABS = {DialogId(topic.title): _form_specs(topic) for topic in TOPICS if topic.place is FormPlace.IMPORT_TAB}
DATA_TAB_PAIRS = {DialogId(topic.title): topic.pairs for topic in TOPICS if topic.place is FormPlace.IMPORT_TAB}
DIALOGS = _build_dialogs()
PROVENANCE = _form_specs(ProvenanceSettings.topic)
REPORT = _form_specs(ReportSettings.topic)


def settings_named_in(error: InputError) -> list[str]:
    """The settings whose options the error's way out names, in its order."""
    return [_SPECS_BY_OPTION[option].name for option in _OPTION.findall(error.remedy) if option in _SPECS_BY_OPTION]


def tab_named_in(error: InputError) -> DialogId | None:
    """The tab of the import step that has the first control which the error's way out names."""
    for name in settings_named_in(error):
        for tab, specs in DATA_TABS.items():
            if any(spec.name == name for spec in specs):
                return tab
    return None


def as_question(error: InputError) -> WindowQuestion:
    choices = error.choices if isinstance(error, Question) else ()
    text = error.cause if choices else str(error)
    return WindowQuestion(name_controls(text), choices)


def name_controls(text: str) -> str:
    """Errors and warnings name command-line options; the window names their controls instead."""
    return _OPTION.sub(_control_name, text)


def _control_name(option: re.Match[str]) -> str:
    spec = _SPECS_BY_OPTION.get(option[0])
    if spec is None:
        return option[0]
    if spec.has_own_control:
        return spec.label
    return f"“{spec.label}”"
