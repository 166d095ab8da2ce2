"""Two search runs in the report, and the cases behind their required figures."""

import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.gate.cases import cases_behind
from misslens.reports.content.document import Matrix, Table, Text
from misslens.reports.content.sections.outline import build_sections
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection
from tests.evaluation import search_oracle as oracle
from tests.reports.scenes import build_report_data, open_report

JUDGEMENTS = {"q1": {"a": 1, "b": 0}, "q2": {"c": 2, "d": 1, "e": 0}, "q3": {"f": 1}, "q4": {"g": 1, "h": 1}}
OLD = {"q1": {"b": 2, "a": 1}, "q2": {"c": 3, "e": 2, "d": 1}, "q4": {"g": 1}}
NEW = {"q1": {"a": 2, "b": 1}, "q2": {"x": 3, "d": 2, "e": 1}, "q3": {"y": 2, "f": 1}}


@pytest.fixture
def open_runs(tmp_path):
    old = oracle.write_run(tmp_path / "old.run", OLD)
    new = oracle.write_run(tmp_path / "new.run", NEW)
    queries = tmp_path / "queries.tsv"
    queries.write_text("q1\tred shoes\nq2\tblue hat\n")
    options = {"qrels": oracle.write_judgements(tmp_path / "qrels", JUDGEMENTS), "top": 2, "texts": [queries]}
    return lambda **choices: open_report(old, compare_file=[new], **options, **choices)


@pytest.mark.parametrize(("with_cases", "name"), [(False, "q2"), (True, "q2 · blue hat")])
def test_page_one_has_both_runs_and_the_queries_that_got_worse(open_runs, with_cases, name):
    with open_runs(with_cases=with_cases) as report:
        page_one, queries, *_ = build_sections(report, for_print=False)
        means, worse = (block.trimmed() for block in page_one.blocks if isinstance(block, Table))
    assert not any(isinstance(block, Matrix) for block in page_one.blocks)
    assert means.heading[1:3] == ["old.run", "new.run"]
    assert means.row(3)[:3] == ["Precision@2", "0.375", "0.375"]
    assert worse.shown(5) == [
        ["q4", "0.613", "not run", "−0.613", "1", "0"],
        [name, "0.760", "0.240", "−0.520", "1", "1"],
    ]
    assert queries.name == "queries"


def test_the_causes_are_among_the_errors_when_page_one_compares_runs(tmp_path):
    options = {
        "qrels": oracle.write_judgements(tmp_path / "qrels", JUDGEMENTS),
        "compare_file": [oracle.write_run(tmp_path / "new.run", NEW)],
        "top": 2,
        "without_section": ["queries"],
    }
    with open_analysis(oracle.write_run(tmp_path / "old.run", OLD), options) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "runs.misslens")
        misses = list(list_cases(analysis.loaded, analysis.evaluation(), Selection("fn")))
        analysis.review_index.review(misses[:1], "Ana", cause="Synonym")
        sections = build_sections(build_report_data(analysis), for_print=False)
        tables = [block.trimmed() for section in sections for block in section.blocks if isinstance(block, Table)]
    assert [table.row(0)[:2] for table in tables if table.heading[0] == "Cause"] == [["Synonym", "1"]]


def test_no_pooled_figure_contradicts_the_means_since_an_earlier_run(tmp_path):
    old = oracle.write_run(tmp_path / "old.run", OLD)
    new = oracle.write_run(tmp_path / "new.run", NEW)
    with open_report(new, qrels=oracle.write_judgements(tmp_path / "qrels", JUDGEMENTS), top=2, against=old) as report:
        sections = build_sections(report, for_print=False)
        tables = [block.trimmed() for section in sections for block in section.blocks if isinstance(block, Table)]
    names = [cells[0] for table in tables for cells in table.shown(table.size)]
    assert names.count("Average precision") == 1
    assert {"ROC area", "Accuracy", "Alert rate", "Specificity"}.isdisjoint(names)
    texts = [block.text for section in sections for block in section.blocks if isinstance(block, Text)]
    assert not any("fewest errors" in text or "accurate" in text for text in names + texts)
    assert not any("errors" in block.text for block in sections[0].blocks if isinstance(block, Text))


def test_a_required_count_of_a_run_opens_only_the_queries_that_it_ran(open_runs, tmp_path):
    many = {f"only-in-the-old-run-{number}": {"z": 1} for number in range(400)}
    oracle.write_judgements(tmp_path / "qrels", JUDGEMENTS | many)
    oracle.write_run(tmp_path / "old.run", OLD | many)
    with open_runs() as report:
        for run, misses in (("score", 2), ("score in new.run", 1)):
            keys = ("detectors", run, "counts", "fn")
            selection = cases_behind(keys, QueueKind.MISSED, report.loaded, report.evaluation)
            assert len(list_cases(report.loaded, report.evaluation, selection)) == misses
