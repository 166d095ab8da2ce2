"""How tall a pane may be, so that what follows the case stays within reach."""

from PySide6.QtWidgets import QWidget

_SHARE_OF_WINDOW = 0.43
_LEAST_PIXELS = 220


def tallest_pane(pane: QWidget) -> int:
    return max(_LEAST_PIXELS, round(_SHARE_OF_WINDOW * pane.window().height()))
