"""The settings for the report."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.report_sections import ON_REQUEST, OPTIONAL_SECTIONS
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, setting


@dataclass(frozen=True, kw_only=True)
class ReportSettings(TopicSettings):
    """The analyst's own words in the report, its sections and its page size."""

    topic = Topic("Report", help_heading="the report", place=FormPlace.EMBEDDED)

    title: str | None = setting(
        kinds.TEXT,
        Stage.LIVE,
        help="its title",
        label="Title",
        hint="such as: June's backtest",
        works_on_typed_matrix=True,
    )
    author: str | None = setting(
        kinds.TEXT,
        Stage.LIVE,
        help="its author",
        label="Author",
        works_on_typed_matrix=True,
    )
    conclusion: str | None = setting(
        kinds.PARAGRAPH,
        Stage.LIVE,
        help="the analyst's conclusion",
        label="Conclusion",
        hint="What you propose, and why. It goes on page one.",
        works_on_typed_matrix=True,
    )
    paper: str = setting(
        kinds.one_of("a4", "letter", shown_as={"a4": "A4", "letter": "US Letter"}),
        Stage.LIVE,
        default="a4",
        help="the page size",
        label="Paper",
        works_on_typed_matrix=True,
    )
    without_section: tuple[str, ...] = setting(
        kinds.some_of(*OPTIONAL_SECTIONS),
        Stage.LIVE,
        help=f"a section to leave out; repeat for each: {', '.join(OPTIONAL_SECTIONS)}",
        subject="A section to leave out",
        label="the choice of sections",
        has_own_control=True,
        works_on_typed_matrix=True,
    )
    with_section: tuple[str, ...] = setting(
        kinds.some_of(*ON_REQUEST),
        Stage.LIVE,
        help="a section to add: paper, for the figures and the table that a journal asks for",
        subject="A section to add",
        label="the choice of sections",
        has_own_control=True,
        works_on_typed_matrix=True,
    )
