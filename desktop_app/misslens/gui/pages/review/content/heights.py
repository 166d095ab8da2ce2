"""How tall a pane may be, so that what follows the case stays within reach."""

from PySide6.QtWidgets import QWidget

_SHARE_OF_WINDOW = 0.43
_LEAST_PIXELS = 220
_SHARE_BESIDE_ANOTHER = 0.6


def tallest_pane(pane: QWidget, *, shares_room: bool = False) -> int:
    """`shares_room` says that the case has another pane too."""
    height = max(_LEAST_PIXELS, _SHARE_OF_WINDOW * pane.window().height())
    return round(height * _SHARE_BESIDE_ANOTHER if shares_room else height)
