"""The settings for retrieval."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.parsers import PRACTICALLY_UNLIMITED
from misslens.settings.spec import ExclusiveGroup, FormPlace, Stage, Topic, TopicSettings, refused_without, setting


@dataclass(frozen=True, kw_only=True)
class RetrievalSettings(TopicSettings):
    """How rows are read as the documents that were ranked for each query."""

    topic = Topic("Retrieval", help_heading="retrieval", place=FormPlace.IMPORT_TAB)

    query: str | None = setting(
        kinds.COLUMN,
        Stage.CASES,
        help="the query each row answers",
        label="Query",
    )
    qrels: str | None = setting(
        kinds.FILE,
        Stage.TABLE,
        help="relevance judgements, as TREC, BEIR or JSON; the main file is then a search run",
        label="Search judgements",
        hint="none; this file is then a search run",
        excludes=ExclusiveGroup.LABELS_FILE,
    )
    top: int | None = setting(
        kinds.whole_number(1),
        Stage.CASES,
        help="flag the first K documents of each query",
        placeholder="K",
        label="Flag the top",
        hint="by score threshold; or such as 10",
        needs=[refused_without("query", "qrels")],
    )
    min_grade: float | None = setting(
        kinds.number(-PRACTICALLY_UNLIMITED, PRACTICALLY_UNLIMITED),
        Stage.CASES,
        help="the lowest grade that is relevant",
        placeholder="G",
        label="Lowest relevant grade",
        hint="any above 0",
        needs=[refused_without("query", "qrels")],
    )
    texts: tuple[str, ...] = setting(
        kinds.FILE_LIST,
        Stage.LIVE,
        help="texts by id, of documents, queries or any cases, to read in Review; repeat for several files",
        label="Texts by id",
        hint="none; or files of documents and of queries, one on a line",
    )
