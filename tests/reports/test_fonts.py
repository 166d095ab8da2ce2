"""Which fonts a PDF is set in, and what it says of characters that none has."""

import typst

from misslens.reports.writers.pdf import fonts
from misslens.resources import resource


def test_no_font_of_boxes_can_come_before_an_installed_one():
    families = fonts.fonts_for("plain").families()
    assert {"Inter", "DejaVu Sans", "DejaVu Sans Mono"} <= set(families)
    assert not any("Last" in family for family in families)


def test_characters_that_no_font_has_are_named(monkeypatch):
    only_bundled = typst.Fonts(include_system_fonts=False, font_paths=[str(resource("fonts"))])
    monkeypatch.setattr(fonts, "_list_fonts", lambda with_installed: only_bundled)
    assert fonts.boxes_sentence("≥ 2, Подозрительно, سلام\n") == ""
    assert fonts.boxes_sentence("a \U00010e80").endswith(": U+10E80.")
