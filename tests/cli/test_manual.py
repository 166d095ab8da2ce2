"""The manual's links lead somewhere, and its commands and names are the program's."""

import re
import shlex
from pathlib import Path

import pytest

from misslens.cli import commands
from misslens.cli.options import given_settings, with_values_attached
from misslens.core.result_warning import WARNING_KINDS
from misslens.settings.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
PARSERS = {
    "evaluate": commands.evaluate_parser(),
    "report": commands.report_parser(),
    "reviews": commands.reviews_parser(),
    "runs": commands.runs_parser(),
    "cache": commands.cache_parser(),
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        file = (page.parent / name).resolve() if name else page
        yield file, anchor


def commands_shown(page):
    for block in CODE_BLOCK.findall(page.read_text(encoding="utf-8")):
        joined = re.sub(r"\\\n|\n +(?=--)", " ", block)
        for command in re.findall(r"^ *misslens (.*)", joined, re.MULTILINE):
            is_synopsis = "[--" in command
            if not is_synopsis:
                yield with_values_attached(shlex.split(command, comments=True))


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists()
        if anchor:
            assert anchor in anchors(file), file.name


def test_every_page_and_picture_is_linked():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    files = {file.resolve() for file in (ROOT / "docs").rglob("*") if file.suffix in (".md", ".png")}
    assert files - linked == set()


@each_page
def test_commands_are_accepted(page):
    for first, *rest in commands_shown(page):
        if first in PARSERS:
            parsed = PARSERS[first].parse_args(rest)
        else:
            parsed = commands.window_parser().parse_args([first, *rest])
        if hasattr(parsed, "unset"):
            given = given_settings(parsed)
            Settings().changed(**{name: given[name] for name in given.keys() - {"run", "connect"}})


def test_every_warning_is_explained():
    explained = re.findall(r"`([\w-]+)`", prose(ROOT / "docs" / "warnings.md"))
    assert set(WARNING_KINDS) - set(explained) == set()
