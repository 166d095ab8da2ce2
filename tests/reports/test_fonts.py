"""Which fonts a PDF is set in, and what it says of characters that none has."""

from xml.etree import ElementTree

import typst

from misslens.reports.writers.pdf import fonts, svg_text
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


def test_only_lines_that_an_svg_would_garble_become_outlines():
    line = '<text style="font-size: 8px; text-anchor: end" x="90" y="20">{}</text>'.format
    lines = line("a &lt; हिन्दी") + line("سلام ≥ 5") + line("得点")
    svg = f'<svg xmlns:xlink="http://www.w3.org/1999/xlink">{lines}</svg>'
    outlined, arabic, chinese = ElementTree.fromstring(svg_text.with_scripts_shaped(svg))
    assert outlined.get("aria-label") == "a < हिन्दी"
    assert outlined.find(".//path") is not None
    assert (arabic.text, chinese.text) == ("سلام\u200e ≥ 5", "得点")
