"""What the import step would like to know, but can open the data without. Each takes one quiet line."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from misslens.analysis.choices.preview import Preview
from misslens.core.errors import Choice
from misslens.core.formatting import quoted
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.controls import box, clear_layout, column, label, row, tooltip_text
from misslens.reading.columns.roles import is_time_like
from misslens.reading.guessing.arrival_column import guess_label_time, row_time_candidates
from misslens.reading.loading import LoadedData

_LONGEST_NAME = 24
_SAMPLED: Choice = ("Others that sampling left out", {"weight_kind": "sampling"})
_COUNTED: Choice = ("Identical cases, all counted", {"weight_kind": "frequency"})


class Offer(NamedTuple):
    """A remark or a question, why it matters, and the answers."""

    text: str
    reason: str
    choices: Sequence[Choice]


class OfferLines(QWidget):
    """It takes no room while there is nothing to offer."""

    answered = Signal(object)
    """Carries the options of the choice that the user made."""

    def __init__(self) -> None:
        super().__init__()
        self.offers: list[Offer] = []
        self._lines = column(spacing=2)
        self.setLayout(self._lines)
        self.hide()

    def show_offers(self, offers: list[Offer]) -> None:
        if offers == self.offers:
            return
        self.offers = offers
        clear_layout(self._lines)
        for offer in offers:
            words = label(offer.text)
            words.setToolTip(tooltip_text(offer.reason))
            parts: list[QWidget] = [words]
            for text, options in offer.choices:
                if len(parts) > 1:
                    parts.append(label("or", tone="muted"))
                parts.append(link(text, partial(self.answered.emit, options), offer.reason))
            line = box(row(*parts, None))
            self._lines.addWidget(line)
            line.show()
        self.setVisible(bool(offers))


def offers_for(preview: Preview) -> list[Offer]:
    """There are none while a question is open."""
    loaded = preview.loaded
    if loaded is None or preview.question is not None:
        return []
    # This one comes late, and on top it moves no other line from under the pointer.
    offers = [_cluster_offer(preview.likely_cluster)] if preview.likely_cluster else []
    if loaded.settings.weight and _is_weight_kind_open(loaded):
        offers.append(_weight_offer(loaded, loaded.settings.weight))
    if not loaded.settings.time and "time" not in preview.decided and not loaded.dataset.is_reduced:
        offers += _time_offers(loaded)
    if not loaded.settings.label_time and "label_time" not in preview.decided and not loaded.dataset.is_reduced:
        label_time = guess_label_time(loaded.table, loaded.settings.time)
        if label_time:
            offers.append(_label_time_offer(label_time))
    return offers


def _is_weight_kind_open(loaded: LoadedData) -> bool:
    """Weights with fractions are a sample's, whatever the answer."""
    has_fractions = loaded.validation.row_sweep.cases.is_sample and not loaded.dataset.looks_sampled
    return loaded.settings.weight_kind is None and not has_fractions


def _weight_offer(loaded: LoadedData, name: str) -> Offer:
    is_likely_sample = loaded.dataset.looks_sampled or "sampl" in name.lower()
    return Offer(
        f"What does a weight in {quoted(name, _LONGEST_NAME)} stand for?",
        "A sampled row of weight 50 is the evidence of one case, and a counted one that of 50. "
        "The answer sets the width of every interval.",
        (_SAMPLED, _COUNTED) if is_likely_sample else (_COUNTED, _SAMPLED),
    )


def _time_offers(loaded: LoadedData) -> list[Offer]:
    """It is not proposed outright, since times are slow to read and can raise questions of their own."""
    table = loaded.table
    candidates = row_time_candidates(table, loaded.settings.label_time)
    if len(candidates) != 1 or not is_time_like(table, candidates[0]):
        return []
    name = table.names[candidates[0]]
    offer = Offer(
        f"{quoted(name, _LONGEST_NAME)} seems to say when each row happened.",
        "With a time, you get the alerts a day, the trend, and a check for labels that arrive late.",
        [("Use it as the time", {"time": name})],
    )
    return [offer]


def _label_time_offer(name: str) -> Offer:
    return Offer(
        f"{quoted(name, _LONGEST_NAME)} seems to say when each label arrived.",
        "It shows how long labels take, and whether the latest rows still lack theirs.",
        [("Check for late labels", {"label_time": name})],
    )


def _cluster_offer(name: str) -> Offer:
    return Offer(
        f"Rows with the same {quoted(name, _LONGEST_NAME)} tend to share their labels or errors.",
        "Related rows are less evidence than as many separate ones. Until they count together, intervals are too "
        "narrow and chance can pass for a finding.",
        [("Treat them as related", {"cluster": name})],
    )
