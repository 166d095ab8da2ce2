"""A query's ranked list, and texts that are joined from other files."""

import gzip
import json

import duckdb
import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.review.content.case_cells import case_cells
from misslens.review.content.joined_texts import JoinedTexts, Subject, join_texts
from misslens.review.content.ranked_list import RankedList
from tests.review.search_files import document_text, write_search

CORPUS = pd.DataFrame({"_id": [str(number) for number in range(200)], "text": map(document_text, range(200))})


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    """Queries and documents are both numbered from 0, and many scores tie."""
    folder = tmp_path_factory.mktemp("search")
    run = write_search(folder)
    with open_analysis(folder / "run.txt", {"qrels": folder / "qrels.txt", "top": 5}) as analysis:
        yield analysis.loaded, run


def joined_texts(loaded, texts, subject):
    rows = np.arange(len(loaded.dataset))
    return [cells[0].text if cells else None for cells in texts.cells(loaded.table, subject, rows)]


def ids_in(loaded, name):
    return [int(cell) for cell in loaded.table.column_sample(loaded.table.find_column(name))]


@pytest.mark.parametrize("options", [{"top": 5}, {"threshold": 2.5}, {"threshold": 2.5, "lower_is_positive": True}])
def test_the_list_is_ranked_and_cut_as_trec_eval_would(tmp_path, options):
    run = write_search(tmp_path)
    is_lower = "lower_is_positive" in options
    expected = run[run["query"] == 1].astype({"document": str})
    expected = expected.sort_values(["score", "document"], ascending=[is_lower, False])
    flagged = options.get("top") or (expected.score <= 2.5 if is_lower else expected.score >= 2.5).sum()

    with open_analysis(tmp_path / "run.txt", {"qrels": tmp_path / "qrels.txt", **options}) as analysis:
        ranked = RankedList(
            analysis.loaded, analysis.loaded.validation, analysis.loaded.dataset.query.values.index("1")
        )
        documents = ranked.documents(np.arange(len(ranked)), JoinedTexts())
        cutoff = analysis.evaluation().cutoff
        digest = ranked.digest(ranked.rows[30], cutoff, most_documents=6)
        sentence = ranked.describe(ranked.rows[30], cutoff)

    assert [document.name for document in documents] == list(expected.document)
    assert [document.rank for document in documents] == list(range(1, 41))
    words = {-1: "unjudged", 0: "no", 1: "yes", 2: "yes, 2"}
    assert [document.relevance for document in documents] == list(expected.grade.map(words))
    found = (expected.grade[:flagged] > 0).sum()
    relevant = (expected.grade > 0).sum() + 1
    assert sentence == f"Rank 31 of 40 for query 1. The top {flagged} hold {found} of the {relevant} relevant."
    assert [place for places in digest for place in places] == list(range(40))
    assert {range(place, place + 1) for place in (0, flagged - 1, flagged, 30)} <= set(digest)


def write_lines(path):
    path.write_text("".join(f"{key}\t{text}\r\n" for key, text in CORPUS.values), encoding="utf-8-sig", newline="")


def write_packed_records(path):
    records = [json.dumps({"_id": int(key), "text": text, "metadata": {}}) for key, text in CORPUS.values]
    path.write_bytes(gzip.compress("\n".join(records).encode()))


WRITERS = {
    "a.tsv": write_lines,
    "a.jsonl.gz": write_packed_records,
    "a.csv": lambda path: CORPUS[["text", "_id"]].assign(year=2020).to_csv(path, index=False),
    "headed.tsv": lambda path: CORPUS.rename(columns={"_id": "docno"}).to_csv(path, sep="\t", index=False),
    "a.parquet": lambda path: duckdb.from_df(CORPUS.astype({"_id": int})).write_parquet(str(path)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_only_the_wanted_texts_are_kept_from_a_corpus_of_any_format(search, tmp_path, name):
    loaded, _run = search
    WRITERS[name](tmp_path / name)
    texts = join_texts(loaded, [str(tmp_path / name)])
    document_ids = ids_in(loaded, "document")
    assert texts.problems == ()
    assert joined_texts(loaded, texts, Subject.DOCUMENTS) == list(map(document_text, document_ids))
    kept_count = loaded.table.database.scalar(f"SELECT count(*) FROM {texts.files[0].corpus.lease.name}")
    assert kept_count == len({*document_ids, *ids_in(loaded, "query")})


def test_queries_are_told_from_documents_though_their_ids_overlap(search, tmp_path):
    loaded, _run = search
    write_lines(tmp_path / "a.tsv")
    (tmp_path / "b.tsv").write_text("0\tzero\n1\tone\n1\tagain\n2\ttwo\n")
    texts = join_texts(loaded, [str(tmp_path / "b.tsv"), str(tmp_path / "a.tsv")])
    query_texts = [("zero", "one", "two")[query] for query in ids_in(loaded, "query")]
    assert joined_texts(loaded, texts, Subject.QUERIES) == query_texts
    assert texts.files[0].account.startswith("b.tsv has texts for 3 of the 3 queries. 1 id has several")
    document = ids_in(loaded, "document")[0]
    cells = case_cells(loaded, CaseRef.of_row(0), texts).texts
    assert [(cell.name, cell.text) for cell in cells] == [
        ("query 0", "zero"),
        (f"document {document}", document_text(document)),
    ]


def test_a_file_that_cannot_be_used_says_why_and_spoils_no_other(search, tmp_path):
    loaded, _run = search
    write_lines(tmp_path / "a.tsv")
    (tmp_path / "other.tsv").write_text("D7\tsome words\n")
    (tmp_path / "numbers.csv").write_text("id,size\n1,20\n2,30\n")
    (tmp_path / "empty.tsv").write_text("")
    names = ("other.tsv", "numbers.csv", "gone.tsv", "empty.tsv", "a.tsv")
    texts = join_texts(loaded, [str(tmp_path / name) for name in names])
    unmatched, textless, gone, empty = (problem for _path, problem in texts.problems)
    assert unmatched.startswith("No id in other.tsv matches: its ids look like “D7”")
    assert "no column of texts" in textless
    assert "cannot be read" in gone
    assert "empty" in empty
    assert len(texts.files) == 1


def test_ordinary_cases_get_texts_by_their_id(tmp_path):
    frame = pd.DataFrame({"ticket": ["007", "7", "8"], "label": [0, 1, 1], "score": [0.1, 0.2, 0.9]})
    (tmp_path / "texts.csv").write_text("id,ticket,body\n7,007,first\n8,7,second\n")
    paths = [str(tmp_path / "texts.csv")]
    with open_analysis(frame, {"label": "label", "score": "score", "id": "ticket"}) as analysis:
        texts = join_texts(analysis.loaded, paths)
        assert joined_texts(analysis.loaded, texts, Subject.CASES) == ["first", "second", None]
    with open_analysis(frame.drop(columns="ticket"), {"label": "label", "score": "score"}) as analysis:
        assert "Choose one column as the case id" in join_texts(analysis.loaded, paths).problems[0][1]


def test_a_missing_file_of_texts_is_refused_though_no_figure_needs_it(tmp_path):
    write_search(tmp_path)
    with pytest.raises(InputError, match=r"absent\.tsv does not exist"):
        misslens.evaluate(tmp_path / "run.txt", qrels=tmp_path / "qrels.txt", top=5, texts=tmp_path / "absent.tsv")
