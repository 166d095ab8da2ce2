"""Texts, conversations and nested records, to read and to copy from."""

import math
import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QContextMenuEvent,
    QFont,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QTextEdit

from misslens.gui.pages.review.content.heights import tallest_pane
from misslens.gui.widgets.controls import menu_text, popup_menu
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.theme import colour, tint
from misslens.review.content.blocks import Block, BlockStyle, Marks
from misslens.review.content.cells import ContentCell, lay_out
from misslens.review.content.kinds import ContentKind

_LINE_BREAK = re.compile("\r\n?|[\n\u2029]")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufdd0\ufdd1\ufffc]")
"""Control characters, halves of emoji, and the characters by which Qt marks frames and objects."""
_Keys = QKeySequence.StandardKey
_OWN_KEYS = (_Keys.Copy, _Keys.SelectAll, _Keys.MoveToNextPage, _Keys.MoveToPreviousPage)
_TEXT_SCALE = 1.08
_SMALL_SCALE = 0.92
_LINE_HEIGHT_PERCENT = 112
# All in pixels.
_MARGIN = 10
_BUBBLE_PADDING = 4
_INDENT = 16
_SPACE_ABOVE = {BlockStyle.HEADING: 10, BlockStyle.SPEAKER: 10, BlockStyle.REMARK: 2}
_LEAST_HEIGHT = 80
"""Three lines, so that what is below stays put from one short text to the next."""


class ReadingPane(QTextEdit):
    """Draws blocks. The document is built from plain text and formats, so that nothing in it is read as markup."""

    def __init__(self) -> None:
        super().__init__()
        self.shares_room = False
        """Whether a list or a chart follows, which must not be pushed out of sight."""
        self._cells: Sequence[ContentCell] = ()
        self._marks = Marks()
        self._with_headings = False
        self._is_as_written = False
        self._first_match: int | None = None
        """Where it is in the document, until the reader scrolls."""
        self._bubbles: list[range] = []
        """The numbers of the paragraphs of each shaded turn."""
        self.setFixedHeight(_LEAST_HEIGHT)
        self.setAccessibleName("The case's text")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(_MARGIN)
        self.verticalScrollBar().actionTriggered.connect(self._forget_match)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """Loads nothing, whatever may come to name a picture or a style sheet."""

    def show_cells(self, cells: Sequence[ContentCell], marks: Marks, *, with_headings: bool) -> None:
        self._cells = cells
        self._marks = marks
        self._with_headings = with_headings
        self._write()

    def _write(self) -> None:
        cells = self._cells
        if self._is_as_written:
            cells = [cell._replace(kind=ContentKind.TEXT) for cell in cells]
        self._first_match = None
        self._bubbles = []
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for number, block in enumerate(lay_out(cells, self._marks, with_headings=self._with_headings)):
            first_paragraph = cursor.blockNumber() + 1 if number else 0
            self._write_block(cursor, block, is_first=number == 0)
            if block.is_shaded:
                if self._bubbles and block.style is not BlockStyle.SPEAKER:
                    first_paragraph = self._bubbles.pop().start
                self._bubbles.append(range(first_paragraph, cursor.blockNumber() + 1))
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._fit()

    def _write_block(self, cursor: QTextCursor, block: Block, *, is_first: bool) -> None:
        text_format = self._text_format(block)
        paragraph_format = _paragraph_format(block)
        # Each line is a paragraph, since only a paragraph has a direction of its own.
        for number, line in enumerate(_LINE_BREAK.split(block.text)):
            if is_first and number == 0:
                paragraph_format.setTopMargin(0)
                cursor.setBlockFormat(paragraph_format)
            else:
                cursor.insertBlock(paragraph_format, text_format)
            if number == 0 and block.key:
                key_format = QTextCharFormat(text_format)
                key_format.setForeground(colour("muted"))
                self._write_marked(cursor, f"{block.key} ", key_format)
            if block.style in (BlockStyle.HEADING, BlockStyle.REMARK):
                cursor.insertText(_printable(line), text_format)
            else:
                self._write_marked(cursor, line, text_format)
            paragraph_format.setTopMargin(0)
            paragraph_format.setTextIndent(0)

    def _write_marked(self, cursor: QTextCursor, text: str, text_format: QTextCharFormat) -> None:
        match_format = QTextCharFormat(text_format)
        match_format.setBackground(tint("accent", 0.3))
        match_format.setForeground(colour("ink"))
        match_format.setFontWeight(QFont.Weight.Bold)
        for piece in self._marks.split(text):
            if piece.is_match and self._first_match is None:
                self._first_match = cursor.position()
            cursor.insertText(_printable(piece.text), match_format if piece.is_match else text_format)

    def _text_format(self, block: Block) -> QTextCharFormat:
        text_format = QTextCharFormat()
        is_text = block.style is BlockStyle.TEXT
        text_format.setFontPointSize(self.font().pointSizeF() * (_TEXT_SCALE if is_text else _SMALL_SCALE))
        text_format.setForeground(colour("ink" if is_text else "muted"))
        text_format.setFontItalic(block.style is BlockStyle.REMARK)
        if block.style in (BlockStyle.HEADING, BlockStyle.SPEAKER):
            text_format.setFontWeight(QFont.Weight.DemiBold)
        return text_format

    def _fit(self) -> None:
        """Takes the height of the text, within limits, and keeps the first match in view."""
        if not self.isVisible():
            return
        text_height = math.ceil(self.document().size().height())
        self.setFixedHeight(max(_LEAST_HEIGHT, min(text_height, tallest_pane(self, shares_room=self.shares_room))))
        if self._first_match is None:
            return
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._first_match)
        scroll_bar = self.verticalScrollBar()
        match = self.cursorRect(cursor).translated(0, scroll_bar.value())
        room = self.viewport().height()
        scroll_bar.setValue(0 if match.bottom() < room else match.top() - room // 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            draw_box(painter, self.viewport().rect(), tint("muted", 0.07))
            for paragraphs in self._bubbles:
                draw_box(painter, self._area_of(paragraphs), colour("base"), colour("line"))
        super().paintEvent(event)

    def _area_of(self, paragraphs: range) -> QRectF:
        document = self.document()
        layout = document.documentLayout()
        top = layout.blockBoundingRect(document.findBlockByNumber(paragraphs[0])).top()
        bottom = layout.blockBoundingRect(document.findBlockByNumber(paragraphs[-1])).bottom()
        area = QRectF(0, top - self.verticalScrollBar().value(), self.viewport().width(), bottom - top)
        return area.adjusted(_BUBBLE_PADDING, -_BUBBLE_PADDING, -_BUBBLE_PADDING, _BUBBLE_PADDING)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """Qt would move the pixels, and the rounded corners with them."""
        self.viewport().update()

    def _forget_match(self) -> None:
        self._first_match = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.Show:
            self._fit()
        elif event.type() == QEvent.Type.PaletteChange and self._cells:
            self._write()
        return is_handled

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that neither copy nor turn the page are left to the review."""
        if any(map(event.matches, _OWN_KEYS)):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = popup_menu(self)
        menu.addAction("Copy", self.copy).setEnabled(self.textCursor().hasSelection())
        for cell in self._cells:
            action = menu.addAction(menu_text(f"Copy all of {cell.name}"))
            action.triggered.connect(lambda _=False, text=cell.text: QGuiApplication.clipboard().setText(text))
        if any(cell.kind is not ContentKind.TEXT for cell in self._cells):
            action = menu.addAction("Show as written", self._switch_as_written)
            action.setCheckable(True)
            action.setChecked(self._is_as_written)
        menu.popup(event.globalPos())

    def _switch_as_written(self) -> None:
        self._is_as_written = not self._is_as_written
        self._write()


def _paragraph_format(block: Block) -> QTextBlockFormat:
    paragraph_format = QTextBlockFormat()
    paragraph_format.setTopMargin(_SPACE_ABOVE.get(block.style, 0))
    paragraph_format.setLineHeight(_LINE_HEIGHT_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    hanging_indent = _INDENT if block.key else 0
    paragraph_format.setLeftMargin(block.depth * _INDENT + hanging_indent)
    paragraph_format.setTextIndent(-hanging_indent)
    return paragraph_format


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)
