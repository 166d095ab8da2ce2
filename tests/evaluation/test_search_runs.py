"""nDCG, reciprocal rank, and further search runs against the main one."""

import json
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ttest_rel

import misslens
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.labels.corrections import Corrections, NewLabel
from misslens.evaluation.prepared_data import prepare_corrected
from misslens.evaluation.search.differences import MeasureDifference
from misslens.reading.inputs import Inputs
from misslens.reading.loading import load_data
from misslens.settings.settings import Settings
from tests.evaluation import search_oracle as oracle

MEASURES = ("ndcg_at_top", "reciprocal_rank", "average_precision", "precision_at_top", "recall_at_top")


class Search:
    """Two synthetic runs in files. Each lacks a judged query of the other, and the second has an unjudged one."""

    def __init__(self, folder, seed=0):
        generator = np.random.default_rng(seed)
        self.judgements = oracle.draw_judgements(generator)
        self.first = oracle.draw_run(generator, ["q0", "q1", "q2", "q3", "q5"])
        self.second = oracle.draw_run(generator, ["q9", "q5", "q4", "q2", "q1", "q0"])
        self.qrels = oracle.write_judgements(folder / "qrels", self.judgements)
        self.first_path = oracle.write_run(folder / "first.run", self.first)
        self.second_path = oracle.write_run(folder / "second.run", self.second)

    def evaluate(self, path=None, **options):
        return misslens.evaluate(path or self.first_path, qrels=self.qrels, **options)


def only_run(result):
    (run,) = result.json["retrieval"]["runs"].values()
    return run


def without_difference(run):
    return {key: value for key, value in run.items() if key not in ("difference", "runs")}


def warning_texts(result, code):
    return " ".join(warning.text for warning in result.warnings if warning.code == code)


def long_table(run, **columns):
    rows = [(query, name, score) for query, scores in run.items() for name, score in scores.items()]
    return pd.DataFrame(rows, columns=["query", "document", "score"]).rename(columns=columns)


@pytest.mark.parametrize(("seed", "top", "least"), [(0, 5, 2), pytest.param(2, 40, 1, marks=pytest.mark.grid)])
def test_differences_match_rankings_walked_document_by_document(tmp_path, seed, top, least):
    search = Search(tmp_path, seed)
    result = search.evaluate(top=top, min_grade=least, compare_file=search.second_path)
    expected = [
        {
            query: oracle.figures_of_query(run.get(query, {}), grades, top, least)
            for query, grades in search.judgements.items()
        }
        for run in (search.first, search.second)
    ]
    retrieval = result.json["retrieval"]
    for key, measure in (("ndcg_at_top", "ndcg_at_top"), ("mean_reciprocal_rank", "reciprocal_rank")):
        of_queries = {query: expected[0][query][measure] for query in search.first}
        assert {query: found[measure] for query, found in retrieval["by_query"].items()} == approx(of_queries)
        assert retrieval[key] == approx(np.mean(list(of_queries.values())))

    difference = only_run(result)["difference"]
    for measure in MEASURES:
        first, second = (np.array([figures[measure] for figures in run.values()]) for run in expected)
        assert [difference["by_query"][query][measure] for query in search.judgements] == approx(second - first)
        tally = {"better": (second > first).sum(), "worse": (second < first).sum()}
        found = difference[measure]
        assert {key: found[key] for key in ("mean", *tally)} == approx({"mean": (second - first).mean(), **tally})
        textbook = ttest_rel(second, first)
        low, high = textbook.confidence_interval()
        assert found["low"] <= max(low, -1) < min(high, 1) <= found["high"]
        assert (found["p"] < 0.05) == (not found["low"] <= 0 <= found["high"])
        if (textbook.pvalue < 0.05) == (found["p"] < 0.05):
            assert found["p"] == approx(textbook.pvalue)
    for query, grades in search.judgements.items():
        first, second = (
            oracle.relevant_in_top(run.get(query, {}), grades, top, least) for run in (search.first, search.second)
        )
        found = difference["by_query"][query]
        assert (found["lost"], found["gained"]) == (len(first - second), len(second - first))
    positives = result.json["comparison"]["positives"]
    assert (positives["only_first"], positives["only_second"]) == (difference["lost"], difference["gained"])
    assert "“second.run” has no results for 1 query of “first.run”" in warning_texts(result, "queries-not-run")


@pytest.mark.parametrize(
    ("options", "of_second"),
    [({"top": 4}, {}), ({"threshold": 5}, {"compare_threshold": 5})],
    ids=["top", "score"],
)
def test_each_run_has_the_figures_that_it_has_alone(tmp_path, options, of_second):
    search = Search(tmp_path)
    together = search.evaluate(compare_file=search.second_path, **options, **of_second)
    first = search.evaluate(**options).json
    second = search.evaluate(search.second_path, **options).json
    assert without_difference(together.json["retrieval"]) == first["retrieval"]
    assert without_difference(only_run(together)) == second["retrieval"]
    assert together.json["rows"] == first["rows"]
    main, other = together.json["detectors"].values()
    for key in ("counts", "metrics", "cost"):
        assert together.json[key] == first[key]
        assert main[key].items() <= first[key].items()
        assert together.json["comparison"][key] == other[key]
        assert other[key].items() <= second[key].items()
    table = together.tables["detectors"].set_index("detector")
    for name, detector in together.json["detectors"].items():
        in_json = detector["counts"] | {"cost": detector["cost"]["total"], "f1": detector["metrics"]["f1"]["value"]}
        assert table.loc[name, list(in_json)].to_dict() == in_json


def test_a_further_run_does_not_move_the_held_out_split(tmp_path):
    search = Search(tmp_path)
    alone = search.evaluate(top=4, held_out_share=0.3).json
    together = search.evaluate(top=4, held_out_share=0.3, compare_file=search.second_path).json
    assert (together["rows"], together["held_out"]) == (alone["rows"], alone["held_out"])


@pytest.mark.parametrize("form", ["trec", "labelled tables"])
def test_a_further_run_as_the_main_one_has_its_own_figures(tmp_path, form):
    search = Search(tmp_path)
    distances = {query: {name: -score for name, score in scores.items()} for query, scores in search.second.items()}
    second = oracle.write_run(tmp_path / "second.run", distances)
    second.write_text(f"q0 Q0 {oracle.ranking(search.second['q0'])[0]} 0 99 run\n{second.read_text()}")
    expected = search.evaluate(second, top=4, lower_is_positive=True).json
    options = {"top": 4, "lower_is_positive": True, "compare": "score in the main file", "compare_direction": "high"}
    if form == "trec":
        result = search.evaluate(score="score in second.run", compare_file=second, **options)
    else:
        labels = long_table(search.judgements, score="label")
        long_table(distances).to_csv(tmp_path / "b.csv", index=False)
        first = long_table(search.first).merge(labels, how="outer")
        roles = {"query": "query", "label": "label", "score": "score in b.csv"}
        result = misslens.evaluate(first, compare_file=tmp_path / "b.csv", **roles, **options)
    assert result.json["counts"] == expected["counts"]
    assert without_difference(result.json["retrieval"]) == expected["retrieval"]
    assert without_difference(only_run(result)) == search.evaluate(top=4).json["retrieval"]


def test_an_earlier_run_differs_as_a_further_run_does(tmp_path):
    search = Search(tmp_path)
    expected = only_run(search.evaluate(top=5, compare_file=search.second_path))["difference"]
    result = search.evaluate(search.second_path, top=5, against=search.first_path, require="change.retrieval.lost<=0")
    assert result.json["requirements"][0]["value"] == expected["lost"] > 0
    assert result.json["change"]["retrieval"] == expected
    assert "“second.run” has no results for 1 query of “first.run”" in warning_texts(result, "queries-not-run")


def test_a_query_that_the_earlier_table_never_had_is_no_gain():
    earlier = pd.DataFrame({"query": "old", "doc": ["a", "b"], "score": [1, 2], "relevant": [1, 0]})
    now = pd.concat([earlier.assign(score=[2, 1]), earlier.assign(query="new", score=[2, 1])])
    roles = {"query": "query", "id": ["query", "doc"], "label": "relevant", "score": "score", "top": 1}
    difference = misslens.evaluate(now, against=earlier, **roles).json["change"]["retrieval"]
    assert (difference["queries"], difference["gained"], difference["reciprocal_rank"]["mean"]) == (1, 1, 0.5)


def test_a_further_run_may_be_in_any_form_of_a_run(tmp_path):
    search = Search(tmp_path)
    ranked = {query: oracle.ranking(scores) for query, scores in search.second.items()}
    (tmp_path / "lists.json").write_text(json.dumps(ranked))
    long_table(search.second, query="qid", document="docno", score="bm25").to_csv(tmp_path / "named.csv", index=False)
    distances = {query: {name: -score for name, score in scores.items()} for query, scores in search.second.items()}
    oracle.write_run(tmp_path / "distances", distances)
    with (tmp_path / "distances").open("a") as stream:
        stream.write(f"q0 Q0 {ranked['q0'][0]} 0 99 run\n")

    files = [search.second_path, *(tmp_path / name for name in ("lists.json", "named.csv", "distances"))]
    result = search.evaluate(top=5, compare_file=files, compare_direction="distances=low")
    trec, *others = result.json["retrieval"]["runs"].values()
    assert others == [trec] * 3
    assert "In distances, 1 document is listed more than once" in warning_texts(result, "reading")


def test_a_run_of_ranks_does_not_take_the_direction_of_distances(tmp_path):
    search = Search(tmp_path)
    (tmp_path / "lists.json").write_text(json.dumps({"q0": oracle.ranking(search.second["q0"])}))
    result = search.evaluate(top=5, lower_is_positive=True, compare_file=tmp_path / "lists.json")
    expected = oracle.figures_of_query(search.second["q0"], search.judgements["q0"], 5)
    assert only_run(result)["ndcg_at_top"] == approx(expected["ndcg_at_top"])


def test_tables_of_queries_give_what_trec_files_give(tmp_path):
    search = Search(tmp_path)
    expected = only_run(search.evaluate(top=5, compare_file=search.second_path))
    names = {"query": "topic", "document": "doc_id"}
    labels = long_table(search.judgements, **names, score="grade")
    first, second = (long_table(run, **names) for run in (search.first, search.second))
    roles = {"query": "topic", "label": "grade", "score": "score", "top": 5}

    for other in (second, search.second_path):
        apart = misslens.evaluate(first, labels=labels, id=["topic", "doc_id"], compare_file=other, **roles)
        assert only_run(apart) == expected
    wide = first.merge(second.rename(columns={"score": "new"}), how="outer").merge(labels, how="outer")
    assert only_run(misslens.evaluate(wide, compare="new", **roles)) == expected


def test_tables_with_their_own_labels_pool_them(tmp_path):
    first = pd.DataFrame({"query": "q", "doc": [1, 2, 3], "score": [3, 2, 1], "relevant": [0, None, 1]})
    second = tmp_path / "second.csv"
    second.write_text("query,doc,score,relevant\nq,x,9,1\nq,2,8,1\nq,1,7,1\n")
    result = misslens.evaluate(first, query="query", label="relevant", score="score", top=2, compare_file=second)
    assert result.json["counts"] == {"tp": 1, "fp": 1, "fn": 2, "tn": 0}
    assert result.json["comparison"]["counts"] == {"tp": 2, "fp": 0, "fn": 1, "tn": 1}
    notes = warning_texts(result, "reading")
    assert "second.csv judges 2 more documents" in notes
    assert "judges 1 document differently, such as “q | 1”" in notes


def test_a_document_that_a_review_finds_relevant_counts_for_every_run(tmp_path):
    oracle.write_run(tmp_path / "old", {"q": {"a": 2, "b": 1}})
    oracle.write_run(tmp_path / "new", {"q": {"x": 2, "a": 1}})
    oracle.write_judgements(tmp_path / "qrels", {"q": {"a": 2, "b": 0}})
    settings = Settings().changed(qrels=str(tmp_path / "qrels"), top=2, compare_file=[str(tmp_path / "new")])
    with closing(Inputs(tmp_path / "old")) as inputs:
        loaded = load_data(inputs, settings)
        corrected = prepare_corrected(loaded.prepared, Corrections({2: NewLabel(POSITIVE, "1")}), loaded.settings)
    (new,) = corrected.compared_search_runs
    ideal = oracle.discounted([2, 1])
    assert corrected.queries.ndcg(2) == approx([2 / ideal])
    assert new.pairing.second.queries.ndcg(2) == approx([oracle.discounted([1, 2]) / ideal])


def test_runs_of_one_name_go_by_their_folders_and_a_filter_on_scores_is_pointed_out(tmp_path):
    search = Search(tmp_path)
    (tmp_path / "new").mkdir()
    other = oracle.write_run(tmp_path / "new" / "first.run", search.second)
    result = search.evaluate(top=5, compare_file=other, where="score>1")
    names = result.tables["query_differences"].loc[0, ["first_run", "second_run"]]
    assert names.tolist() == [f"{tmp_path.name}/first.run", "new/first.run"]
    assert "The filter on “score” reads the main file" in warning_texts(result, "reading")


def test_a_run_of_other_queries_is_refused(tmp_path):
    search = Search(tmp_path)
    other = oracle.write_run(tmp_path / "other.run", {"301": {"d1": 2.5, "d2": 1.5}})
    with pytest.raises(misslens.Refusal, match=r"judges no query of other\.run"):
        search.evaluate(top=5, compare_file=other)


def test_documents_that_only_one_run_has_need_their_weights(tmp_path):
    first = pd.DataFrame({"query": "q", "doc": ["a", "b"], "score": [2, 1], "relevant": [1, 0], "weight": [1, 2]})
    second = pd.DataFrame({"query": "q", "doc": ["c", "a"], "score": [2, 1]})
    with pytest.raises(misslens.Refusal, match="no column “weight”, so there is no amount for the 1 document"):
        misslens.evaluate(first, query="query", label="relevant", score="score", weight="weight", compare_file=second)


def test_the_csv_files_have_each_query_once(tmp_path):
    search = Search(tmp_path)
    result = search.evaluate(top=5, compare_file=search.second_path)
    table = result.tables["query_differences"].set_index("query")
    assert table["run_by"].to_dict() == dict.fromkeys(search.judgements, "both") | {"q3": "first", "q4": "second"}
    by_query = only_run(result)["difference"]["by_query"]
    assert table["ndcg_at_top_difference"].to_dict() == approx(
        {query: by_query[query]["ndcg_at_top"] for query in by_query}
    )
    assert not result.tables["summary"]["figure"].str.contains("by_query").any()


def test_a_few_queries_that_differ_alike_settle_nothing():
    assert MeasureDifference(np.array([0.2]), np.array([0.9])).p is None
    assert MeasureDifference(np.array([0.1, 0.7]), np.array([0.2, 0.8])).p > 0.5
    assert MeasureDifference(np.array([0.3, 0.5]), np.array([0.1 + 0.2, 0.5])).p == 1
