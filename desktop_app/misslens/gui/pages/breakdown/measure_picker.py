"""The list from which a breakdown takes the measure to plot."""

from collections.abc import Callable, Mapping

from misslens.gui.widgets.controls import Picker

_DEFAULT_MEASURE = "recall"


class MeasurePicker(Picker):
    """A list of measures that changes with the analyst's choice of metrics.

    It shows the measure last picked whenever that is on offer. Otherwise it shows the default, or else the first.
    """

    def __init__(self, name: str, on_picked: Callable[[], None]) -> None:
        super().__init__(name, self._remember_pick, flat=True)
        self._on_picked = on_picked
        self._last_pick = ""

    def offer_measures(self, titles_by_name: Mapping[str, str], default: str = _DEFAULT_MEASURE) -> None:
        measure = self._last_pick if self._last_pick in titles_by_name else default
        self.offer(titles_by_name, measure)

    def _remember_pick(self, measure: str) -> None:
        self._last_pick = measure
        self._on_picked()
