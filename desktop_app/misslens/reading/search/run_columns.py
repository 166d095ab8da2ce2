"""The names that search tools give the columns of a run and of its judgements."""

from collections.abc import Sequence

from misslens.core.text import name_words

# Each name has its words run together. Where a table has several, the first is meant: `qid` beside the `query` text.
QUERY_NAMES = ("qid", "queryid", "topicid", "questionid", "topic", "query")
DOCUMENT_NAMES = ("docno", "docid", "documentid", "corpusid", "pid", "passageid", "did", "document", "doc")
SCORE_NAMES = ("score", "similarity", "sim")
RANK_NAMES = ("rank", "position")
GRADE_NAMES = ("relevance", "rel", "grade", "label", "relevant", "judgement", "judgment", "score")
FILLER_NAMES = ("q0", "iter", "iteration", "run", "runid", "runname", "tag", "system")


def run_together(name: str) -> str:
    return "".join(name_words(name))


def column_named(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    keys = [run_together(name) for name in names]
    return next((keys.index(key) for key in wanted if key in keys), None)


def names_query_and_document(names: Sequence[str]) -> bool:
    return column_named(names, QUERY_NAMES) is not None and column_named(names, DOCUMENT_NAMES) is not None
