"""JSON, CSV, text and PDF show one evaluation."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from misslens.core.formatting import format_amount, format_money, format_percent, format_percent_ends
from misslens.reports.writers.export import export_report
from misslens.reports.writers.json.report import as_json
from misslens.reports.writers.text_report import render_text
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER
from tests.reports.scenes import BASIC, INCIDENTS, Pdf, open_report, read_csv, read_figures, without_spaces

CELLS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class Outputs:
    """One report in all four formats."""

    json: dict
    csv_folder: Path
    pdf: Pdf
    text: str

    def prints(self, phrase):
        """Whether both the text report and the PDF have the phrase."""
        is_in_text = without_spaces(phrase) in without_spaces(self.text)
        return is_in_text and self.pdf.page_of(phrase) is not None

    def json_section(self, name):
        return self.json if name == "summary" else self.json[name]

    def csv_rows(self, name):
        return read_csv(self.csv_folder / f"{name}.csv")

    def csv_figures(self, name):
        return read_figures(self.csv_folder / f"{name}.csv")


def write_outputs(folder, source, **options):
    pdf_path = folder / "report.pdf"
    csv_folder = folder / "csv"
    with open_report(source, **options) as report:
        export_report(report, pdf_path, csv_folder)
        return Outputs(
            json=as_json(report.analysis, report.evaluation),
            csv_folder=csv_folder,
            pdf=Pdf(pdf_path.read_bytes()),
            text=render_text(report),
        )


def counts_in(row):
    return {cell: int(row[cell]) for cell in CELLS}


@pytest.fixture(scope="module")
def full(project, tmp_path_factory):
    return write_outputs(tmp_path_factory.mktemp("report"), project, with_cases=True)


@pytest.mark.parametrize("section", ["summary", "held_out", "current", "what_if", "comparison", "review"])
def test_counts_and_rates_of_each_outcome(full, section):
    outcome = full.json_section(section)
    figures = full.csv_figures(section)
    assert counts_in(figures) == outcome["counts"]
    for name in ("recall", "precision", "f1", "accuracy"):
        metric = outcome["metrics"][name]
        assert float(figures[name]) == metric["value"]
        value = format_percent(metric["value"])
        low, high = format_percent_ends(metric["low"], metric["high"])
        interval = f"{low.removesuffix('%')}–{high}"
        assert full.prints(value)
        if section == "held_out":
            # Page one has its intervals, and there the money caught takes the place of accuracy.
            assert name == "accuracy" or full.prints(interval)
        elif section not in ("current", "comparison"):
            # Those two stand beside the proposal, where only the difference has an interval.
            assert full.prints(f"{value} ({interval})")


@pytest.mark.parametrize("section", ["summary", "held_out", "current", "comparison", "review"])
def test_costs(full, section):
    total = full.json_section(section)["cost"]["total"]
    assert float(full.csv_figures(section)["cost.total"]) == total
    # Each stands beside an amount with cents, so a whole one has two decimals too.
    assert full.prints(f"{total:,.2f} EUR")


@pytest.mark.parametrize(("file", "name_column"), [("slices", "value"), ("periods", "period")])
def test_groups_agree_and_add_up(full, file, name_column):
    groups = full.json["slices"]["channel"] if file == "slices" else full.json["periods"]
    rows = full.csv_rows(file)
    csv_counts = {row[name_column]: counts_in(row) for row in rows}
    json_counts = {name: group["counts"] for name, group in groups.items()}
    assert csv_counts == json_counts
    assert sum(float(row["cost"]) for row in rows) == pytest.approx(full.json["cost"]["total"])
    for name, group in groups.items():
        assert full.prints(name)
        assert full.prints(format_money(group["cost"]["total"]))


def test_the_row_in_force_among_the_thresholds(full):
    (row,) = [row for row in full.csv_rows("thresholds") if "in force" in row["note"]]
    assert float(row["threshold"]) == full.json["threshold"]
    assert counts_in(row) == full.json["counts"]
    assert float(row["cost"]) == full.json["cost"]["total"]


def test_audit(full):
    low, high = full.json["audit"]["hidden_misses"]
    (row,) = [row for row in full.csv_rows("audit") if row["figure"] == "hidden_misses"]
    assert int(row["low"]) == low
    assert int(row["high"]) == high
    assert full.prints(f"{low} to {high} misses are hidden")


def test_agreement(full):
    agreement = full.json["agreement"]
    figures = full.csv_figures("agreement")
    assert float(figures["cohen_kappa"]) == agreement["cohen_kappa"]
    assert full.prints(f"Cohen's kappa {agreement['cohen_kappa']:.3f}")
    recall = agreement["by_labels"]["other"]["metrics"]["recall"]["value"]
    assert float(figures["by_labels.other.metrics.recall"]) == recall
    assert full.json["review"]["by_labels"].keys() >= {FIRST_REVIEWER, SECOND_REVIEWER}


def test_warnings(full):
    assert full.json["warnings"] != []
    assert full.csv_rows("warnings") == [{"code": each["code"], "text": each["text"]} for each in full.json["warnings"]]
    for warning in full.json["warnings"]:
        assert warning.keys() == {"code", "text", "headline", "remedy"}
        assert full.prints(warning["text"])


def test_page_one_is_enough_to_decide_on(full):
    held_out = full.json["held_out"]
    caught = held_out["counts"]["tp"]
    positives = caught + held_out["counts"]["fn"]
    weakest_slice = full.json["weak_slices"]["findings"][0]
    cause = full.json["review"]["misses_by_cause"]["Cash abroad"]
    # Page one shows no accuracy here, and so has no need to warn of it.
    warnings = [warning["text"] for warning in full.json["warnings"] if warning["code"] != "silent-as-accurate"]
    phrases = [
        f"Flag when score ≥ {full.json['threshold']}",
        f"On the held-out data “score” catches {caught} of {positives} positives",
        f"These errors cost {format_money(held_out['cost']['total'])} EUR",
        weakest_slice["sentence"],
        f"Cash abroad 5 {format_money(cause['cost'])}",
        *warnings,
        "Lower the threshold.",
    ]
    for phrase in phrases:
        assert full.pdf.page_of(phrase) == 1, phrase
    assert full.csv_rows("weak_slices")[0]["sentence"] == weakest_slice["sentence"]
    assert float(full.csv_rows("causes")[0]["cost"]) == cause["cost"]


def test_sections_have_bookmarks_and_pages_have_numbers(full):
    assert full.pdf.bookmarks == [
        "Summary",
        "What it gets wrong",
        "The proposal",
        "Comparisons",
        "Breakdowns",
        "Labels",
        "Thresholds and metrics",
        "Definitions, limits and provenance",
    ]
    page_count = len(full.pdf.pages)
    for number, page in enumerate(full.pdf.pages, start=1):
        assert page.endswith(f"Countedbyrow{number}of{page_count}")


def test_a_verdict_is_credited_to_who_gave_it(full):
    reviews = full.csv_rows("reviews")
    (verdict,) = [row for row in reviews if row["verdict"] == "label-wrong"]
    (note,) = [row for row in reviews if row["note"]]
    assert verdict["reviewer"] == SECOND_REVIEWER
    assert note["reviewer"] == FIRST_REVIEWER
    assert note["id"] == verdict["id"]
    assert verdict["time"] < note["time"]
    assert full.prints(f"{verdict['id']} label wrong {SECOND_REVIEWER}")


def test_cases_are_the_errors_and_the_reviewed(full):
    cases = full.csv_rows("cases")
    outcomes = [case["outcome"] for case in cases]
    counts = full.json["counts"]
    assert outcomes == ["missed"] * counts["fn"] + ["false alarm"] * counts["fp"] + ["unlabelled"] * 10
    for case in cases:
        assert case["id"] == case["source_id"]
        assert case["source_time"].startswith("2025")


def test_incidents(data, tmp_path):
    outputs = write_outputs(tmp_path, data, **INCIDENTS)
    incidents = outputs.json["incidents"]
    in_time = incidents["in_time"]
    rows = outputs.csv_rows("incident_outcomes")
    assert [int(row["delay_s"]) if row["delay_s"] else None for row in rows] == incidents["delays_s"]
    assert [row["outcome"] for row in rows].count("in time") == in_time
    assert in_time < incidents["total"]
    assert int(outputs.csv_figures("summary")["incidents.counts.tp"]) == in_time
    assert outputs.prints(f"Of 40 incidents, {in_time} caught in time, {incidents['late']} late")

    in_time_by_threshold = [point["in_time"] for point in incidents["delay_trade"]]
    assert in_time_by_threshold != []
    assert [int(row["in_time"]) for row in outputs.csv_rows("delay_trade")] == in_time_by_threshold
    assert all("Countedbyincident" in page for page in outputs.pdf.pages)


def test_queries(data, tmp_path):
    options = BASIC | {"threshold": None, "query": "query", "top": 10}
    outputs = write_outputs(tmp_path, data, **options)
    retrieval = outputs.json["retrieval"]
    csv_misses = {row["query"]: int(row["fn"]) for row in outputs.csv_rows("queries")}
    json_misses = {name: query["counts"]["fn"] for name, query in retrieval["by_query"].items()}
    assert csv_misses == json_misses
    assert float(outputs.csv_figures("summary")["retrieval.recall_at_top"]) == retrieval["recall_at_top"]
    assert outputs.prints(f"Average precision {retrieval['mean_average_precision']:.4f}")
    assert outputs.pdf.page_of("Worst query") == 1


def test_undefined_keeps_its_reason_everywhere(tmp_path):
    outputs = write_outputs(tmp_path, None, counts=(0, 0, 10, 9990))
    assert outputs.json["metrics"]["precision"] == {"value": None, "low": None, "high": None, "reason": "no alerts"}
    (row,) = [row for row in outputs.csv_rows("summary") if row["figure"] == "precision"]
    assert row["value"] == "undefined"
    assert row["reason"] == "no alerts"
    assert outputs.prints("Precision undefined (no alerts)")
    assert outputs.prints(format_amount(9990))
