"""Search runs and judgements, as search tools write them."""

import gzip
import json
from contextlib import closing

import pandas as pd
import pytest

import misslens
from misslens.core.errors import Question
from misslens.reading.inputs import Inputs
from misslens.settings.settings import Settings
from tests.reading.files import answers, read, read_error

RUN = {
    "q1": {"d1": 9.5, "d2": 7.25, "d3": 2.5},
    "q2": {"d4": 8.5, "d1": 6.5, "d5": 0.5},
    "q3": {"d6": 3.5, "d7": 2.5, "d8": 1.5},
}
GRADES = {"q1": {"d1": 2, "d2": 0, "d9": 1}, "q2": {"d1": 1, "d4": -2}, "q3": {"d6": 1}}
MEAN_AVERAGE_PRECISION = (1 / 2 + 1 / 2 + 1) / 3


def lines(mapping, template):
    return "".join(
        template.format(query=query, document=document, value=value, rank=rank, place=rank - 1, countdown=4 - rank)
        + "\n"
        for query, documents in mapping.items()
        for rank, (document, value) in enumerate(documents.items(), start=1)
    )


TREC_RUN = lines(RUN, "{query} Q0 {document} {rank} {value} mine")
TREC_QRELS = lines(GRADES, "{query} 0 {document} {value}")
RANKS = lines(RUN, "{query}\t{document}\t{rank}")
RECOGNISED_RUNS = {
    "trec": TREC_RUN,
    "comments": f"# BM25, k1 = 0.9\n\n{TREC_RUN}# end\n",
    "extra fields": lines(RUN, "{query} Q0 {document} {rank} {value} mine 17 # seen"),
    "no run name": lines(RUN, "{query} Q0 {document} {rank} {value}"),
    "zero for Q0": lines(RUN, "{query} 0 {document} {rank} {value} mine"),
    "ranks": RANKS,
    "ranks from 0": lines(RUN, "{query} {document} {place}"),
    "scores": lines(RUN, "{query}\t{document}\t{value}"),
    "scores that count down": lines(RUN, "{query},{document},{countdown}"),
    "rank and score": lines(RUN, "{query}\t{document}\t{rank}\t{value}"),
    "named ranks": "qid\tpid\trank\n" + RANKS,
    "pyterrier": "qid,docid,docno,rank,score,query\n" + lines(RUN, "{query},7,{document},{place},{value},cats"),
    "json": json.dumps(RUN, indent=1),
    "json lines": lines(RUN, '{{"query_id": "{query}", "doc_id": "{document}", "score": {value}}}'),
    "ranks in the documents' order": "".join(sorted(RANKS.splitlines(keepends=True))),
}
RUNS = RECOGNISED_RUNS | {
    "shuffled ranks": "".join(sorted(RANKS.splitlines(keepends=True), key=lambda line: line[3:])),
    "score and rank": lines(RUN, "{query} {document} {value} {rank}"),
    "json lists": json.dumps({query: list(documents) for query, documents in RUN.items()}),
}
JUDGEMENTS = {
    "beir": "query-id\tcorpus-id\tscore\n" + lines(GRADES, "{query}\t{document}\t{value}"),
    "three fields": lines(GRADES, "{query} {document} {value}"),
    "tabs": TREC_QRELS.replace(" ", "\t"),
    "comments": "# judged in May\n" + lines(GRADES, "{query} 0 {document} {value} # sure"),
    "assessors": lines(GRADES, "{query} Q0 {document} {value} ann"),
    "repeated": TREC_QRELS + "q1 0 d1 2\n",
    "json": json.dumps(GRADES),
    "json lists": json.dumps({"q1": ["d1", "d9"], "q2": ["d1"], "q3": ["d6"]}),
    "json lines": lines(GRADES, '{{"query-id": "{query}", "corpus-id": "{document}", "score": {value}}}'),
}


def assert_usual_figures(run, qrels, **options):
    result = misslens.evaluate(run, qrels=qrels, top=1, **options)
    assert result.json["retrieval"]["mean_average_precision"] == pytest.approx(MEAN_AVERAGE_PRECISION)
    assert (result.counts.tp, result.counts.fp, result.counts.fn) == (2, 1, 2)
    return " ".join(warning.text for warning in result.warnings)


@pytest.fixture
def qrels(write):
    return write(TREC_QRELS, "qrels")


@pytest.fixture
def run(write):
    return write(TREC_RUN, "run")


@pytest.mark.parametrize("form", RUNS)
@pytest.mark.grid
def test_every_form_of_run_gives_the_same_figures(write, qrels, form):
    assert_usual_figures(write(RUNS[form], "run"), qrels)


@pytest.mark.parametrize("form", JUDGEMENTS)
def test_every_form_of_judgements_gives_the_same_figures(write, run, form):
    assert_usual_figures(run, write(JUDGEMENTS[form], "qrels"))


@pytest.mark.parametrize("form", ["comments", "json"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_packed_files_from_windows(tmp_path, form, encoding):
    for name, text in {"run.gz": RUNS[form], "qrels.gz": JUDGEMENTS[form]}.items():
        (tmp_path / name).write_bytes(gzip.compress(text.replace("\n", "\r\n").encode(encoding)))
    assert_usual_figures(tmp_path / "run.gz", tmp_path / "qrels.gz")
    read_error(tmp_path / "run.gz", "--qrels", kind=Question)


def test_a_run_in_a_dataframe(write, qrels):
    assert_usual_figures(pd.read_csv(write(RUNS["pyterrier"])), qrels)


def test_ids_may_hold_spaces_between_tabs(write):
    run = write("what is it\tNew York\t1\nwhat is it\tRome\t2\n", "run")
    assert read(run, qrels=write("what is it\tRome\t1\n", "qrels")).labels == [-1, 1]


def test_numbers_as_ids_in_json(write):
    run = write('{"1": {"10": 0.5, "007": 0.25}, "2": {}}', "run.json")
    result = read(run, qrels=write('{"1": {"007": 1}}', "qrels.json"))
    assert (result.labels, result.scores) == ([-1, 1], [0.5, 0.25])


@pytest.mark.parametrize(
    "text",
    [
        TREC_RUN + "q1 Q0 d1 4 0.1 mine\n",
        "q1 Q0 d1 4 nan mine\n" + TREC_RUN,
        RANKS + "q1\td1\t4\n",
        json.dumps(RUN).replace('"d3": 2.5', '"d3": 2.5, "d1": 0.1'),
    ],
)
def test_a_repeated_document_counts_once_with_its_best_score(write, qrels, text):
    assert "“q1 | d1”. Each counts once" in assert_usual_figures(write(text, "run"), qrels)


def test_the_best_distance_is_the_lowest(write, qrels):
    text = lines(RUN, "{query} Q0 {document} {rank} -{value} mine") + "q1 Q0 d1 4 5 mine\n"
    assert_usual_figures(write(text, "run"), qrels, lower_is_positive=True)


def test_ranks_cannot_be_turned_upside_down(write, qrels):
    question = read_error(write(RANKS, "run"), "ranks", kind=Question, qrels=qrels, lower_is_positive=True)
    assert answers(question) == [{"lower_is_positive": False}]


def test_whole_numbers_in_no_order_need_a_header(write, qrels):
    text = "q1 d2 5\nq1 d1 1\nq1 d3 8\n"
    read_error(write(text, "run"), "ranks or scores", qrels=qrels)
    assert read(write("query document rank\n" + text, "run"), qrels=qrels).scores[:3] == [-5, -1, -8]


def test_scores_that_rise_are_pointed_out(write, qrels):
    run = write(lines(RUN, "{query} {document} -{value}"), "run")
    assert "distances" in read(run, qrels=qrels).warnings["reading"]


@pytest.mark.parametrize("line", ["q1 Q0 d7 4", "q1 Q0 New York 4 0.5 mine"])
def test_a_line_that_does_not_fit_is_named(write, qrels, line):
    read_error(write(f"# mine\n{TREC_RUN}{line}\n", "run"), "line 11", line, qrels=qrels)


def test_files_that_were_swapped_are_refused(run, qrels):
    read_error(qrels, "looks like judgements", qrels=qrels)
    read_error(run, "looks like a run", qrels=run)


def test_judgements_with_two_possible_grades_are_refused(write, run):
    read_error(run, "fourth or the fifth", qrels=write(lines(GRADES, "{query} 0 {document} 1 {value}"), "qrels"))


def test_judgements_that_conflict_are_refused(write, run):
    read_error(run, "q1 | d1", "conflicting", qrels=write(TREC_QRELS + "q1 0 d1 0\n", "qrels"))


def test_a_run_that_shares_no_query_with_the_judgements(write, run):
    read_error(run, "judges no query", "“t1”", "“q1”", qrels=write(TREC_QRELS.replace("q", "t"), "qrels"))


@pytest.mark.parametrize("form", RECOGNISED_RUNS)
def test_a_run_alone_asks_for_its_judgements(write, form):
    read_error(write(RUNS[form], "run"), "--qrels", kind=Question)


def test_a_json_run_too_wide_for_a_table_asks_for_its_judgements(write):
    run = {f"q{query}": {f"d{query}-{rank}": 1 / rank for rank in range(1, 1000)} for query in range(9)}
    with closing(Inputs(write(json.dumps(run), "run.json"))) as inputs, pytest.raises(Question, match="--qrels"):
        inputs.scores(Settings())


@pytest.mark.parametrize(
    "text",
    [
        "1 a 0.9\n1 b 0.8\n1 c 0.7\n0 d 0.3\n",
        "qid,docid,score,label\nq,a,0.9,1\nq,b,0.8,1\nq,c,0.7,1\nq,d,0.3,0\n",
        '{"label": {"0": 1, "1": 1, "2": 1, "3": 0}, "score": {"0": 0.9, "1": 0.8, "2": 0.7, "3": 0.3}}',
    ],
)
def test_a_table_with_labels_is_not_taken_for_a_run(write, text):
    assert read(write(text)).labels == [1, 1, 1, 0]
