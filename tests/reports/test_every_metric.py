"""Every metric of the catalog reaches every output with its right value. A new metric is tested here unasked."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import misslens
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.reports.content.charts.period_charts import period_chart
from misslens.reports.content.outcomes.metric_tables import value_text
from misslens.reports.writers.export import export_report
from misslens.reports.writers.pdf.report import render_pdf
from misslens.reports.writers.text_report import render_text
from tests.reports.scenes import BASIC, Pdf, open_report, read_csv, without_spaces, write_payments

BETA = 3
THRESHOLD = 0.5
SECOND_THRESHOLD = 0.6
OPTIONS = BASIC | {
    "threshold": THRESHOLD,
    "beta": BETA,
    "compare": "rival",
    "compare_threshold": SECOND_THRESHOLD,
    "split": "host",
    "held_out_value": "h1",
    "slice": "channel",
    "time": "time",
    "period": "month",
}
SPECS = metric_specs(BETA)
COUNT_METRICS = [name for name, spec in SPECS.items() if not spec.needs_scores]
METRICS_PER_PDF = 6
SECTIONS = (
    "Summary",
    "Detectors",
    "What was counted",
    "Held-out result",
    "Other thresholds",
    "Slices",
    "Periods",
    "Further metrics",
)

every_metric = pytest.mark.parametrize("name", SPECS)
every_count_metric = pytest.mark.parametrize("name", COUNT_METRICS)


@dataclass(frozen=True)
class Payments:
    """The file of payments, and its labelled rows as pandas reads them."""

    path: Path
    validation: pd.DataFrame
    held_out: pd.DataFrame

    @property
    def by_channel(self):
        return dict(list(self.validation.groupby("channel")))

    @property
    def by_month(self):
        months = self.validation["time"].str[: len("2025-01")]
        return dict(list(self.validation.groupby(months)))


@pytest.fixture(scope="module")
def payments(tmp_path_factory):
    path = write_payments(tmp_path_factory.mktemp("metrics") / "payments.csv")
    labelled = pd.read_csv(path).dropna(subset="label")
    is_held_out = labelled["host"] == "h1"
    return Payments(path, validation=labelled[~is_held_out], held_out=labelled[is_held_out])


@pytest.fixture(scope="module")
def result(payments):
    return misslens.evaluate(payments.path, **OPTIONS)


@pytest.fixture(scope="module")
def report(payments):
    with open_report(payments.path, **OPTIONS) as report:
        yield report


@pytest.fixture(scope="module")
def csv_folder(report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("csv")
    export_report(report, None, folder)
    return folder


def measure(name, rows, score="score", threshold=THRESHOLD):
    """The metric of these rows alone. Whether its formula is right is for the tests of the catalog."""
    spec = SPECS[name]
    if spec.needs_scores:
        alone = misslens.evaluate(rows[["label", score]], label="label", score=score)
        return getattr(alone.metrics, name)
    is_flagged = rows[score] >= threshold
    is_positive = rows["label"] == 1
    counts = Counts.of(
        (is_flagged & is_positive).sum(),
        (is_flagged & ~is_positive).sum(),
        (~is_flagged & is_positive).sum(),
        (~is_flagged & ~is_positive).sum(),
    )
    return spec.count_formula.measure(counts)


def measure_second_detector(name, rows):
    return measure(name, rows, score="rival", threshold=SECOND_THRESHOLD)


def assert_json_has(metric, written):
    expected = {"value": metric.value, "low": metric.low, "high": metric.high, "reason": metric.reason}
    if metric.caveat:
        expected["caveat"] = metric.caveat
    assert {key: value for key, value in written.items() if key != "delong"} == pytest.approx(expected)


def assert_cell_has(metric, cell):
    if metric.value is None:
        assert cell == f"undefined ({metric.reason})"
    else:
        assert float(cell) == pytest.approx(metric.value)


def assert_cells_have(metric, value, low, high):
    assert_cell_has(metric, value)
    interval = [float(end) if end else None for end in (low, high)]
    assert interval == pytest.approx([metric.low, metric.high])


@every_metric
def test_the_api_and_each_outcome_of_the_json(name, payments, result):
    expected = measure(name, payments.validation)
    assert getattr(result.metrics, name).value == pytest.approx(expected.value)
    assert_json_has(expected, result.json["metrics"][name])
    assert_json_has(measure(name, payments.held_out), result.json["held_out"]["metrics"][name])
    assert_json_has(measure_second_detector(name, payments.validation), result.json["comparison"]["metrics"][name])


@every_count_metric
def test_the_groups_of_the_json(name, payments, result):
    for channel, rows in payments.by_channel.items():
        assert_json_has(measure(name, rows), result.json["slices"]["channel"][channel]["metrics"][name])
    for month, rows in payments.by_month.items():
        assert_json_has(measure(name, rows), result.json["periods"][month]["metrics"][name])


@every_metric
def test_the_summary_file(name, payments, csv_folder):
    (row,) = [row for row in read_csv(csv_folder / "summary.csv") if row["figure"] == name]
    assert_cells_have(measure(name, payments.validation), row["value"], row["low"], row["high"])


@every_count_metric
def test_the_files_of_slices_and_periods(name, payments, csv_folder):
    written = {row["value"]: row for row in read_csv(csv_folder / "slices.csv")}
    written |= {row["period"]: row for row in read_csv(csv_folder / "periods.csv")}
    for group, rows in (payments.by_channel | payments.by_month).items():
        row = written[group]
        assert_cells_have(measure(name, rows), row[name], row[f"{name}_low"], row[f"{name}_high"])


@every_count_metric
def test_the_file_of_thresholds(name, payments, csv_folder):
    flagging_nothing, *others = read_csv(csv_folder / "thresholds.csv")
    assert_cell_has(measure(name, payments.validation, threshold=float("inf")), flagging_nothing[name])
    for row in [*others[::50], others[-1]]:
        assert_cell_has(measure(name, payments.validation, threshold=float(row["threshold"])), row[name])


@every_count_metric
def test_the_chart_by_period(name, payments, report):
    chart = period_chart(report.evaluation, report.evaluation.periods, name)
    assert chart.title == f"{SPECS[name].title} by month"
    bottom, top = chart.y.span
    for index, rows in enumerate(payments.by_month.values()):
        expected = measure(name, rows)
        assert chart.probe.text(index).endswith(format_metric(name, expected))
        assert expected.value is None or bottom < expected.value < top


@pytest.mark.parametrize("weighting", [{}, {"weight": "amount"}, {"weight": "n", "weight_kind": "sampling"}])
def test_groups_give_the_same_reasons_as_a_whole_outcome(payments, weighting):
    """Each incident is all positives and the rest all negatives, so that many metrics are undefined."""
    slices = misslens.evaluate(payments.path, **BASIC, **weighting, slice="incident").json["slices"]["incident"]
    alone = misslens.evaluate(payments.path, **BASIC, **weighting, where="incident=i3")
    assert list(slices["i3"]["metrics"]) == COUNT_METRICS
    for name in COUNT_METRICS:
        assert_json_has(getattr(alone.metrics, name), slices["i3"]["metrics"][name])


def format_metric(name, metric):
    return value_text(SPECS[name], metric, with_reason=False)


@dataclass(frozen=True)
class PrintedRow:
    """A row that a printed report must have: the section it is in, how it begins, and a metric in it."""

    section: str
    label: str
    value: str


def expected_rows(name, payments):
    def row(section, label, metric):
        return PrintedRow(section, label, format_metric(name, metric))

    title = SPECS[name].title
    overall = measure(name, payments.validation)
    rows = [
        # Once there are held-out results, they are the headline.
        row("Summary", title, measure(name, payments.held_out)),
        row("Held-out result", title, overall),
        row("Detectors", title, measure_second_detector(name, payments.validation)),
    ]
    if name in COUNT_METRICS:
        rows.append(row("Other thresholds", f"{THRESHOLD} (in force", overall))
        rows += [row("Slices", channel, measure(name, group)) for channel, group in payments.by_channel.items()]
        rows += [row("Periods", month, measure(name, group)) for month, group in payments.by_month.items()]
    return rows


def split_into_sections(lines):
    """The lines of each section, by its title."""
    titles = {title.lower(): title for title in SECTIONS}
    sections = {title: [] for title in SECTIONS}
    # In the PDF, the summary has no heading.
    current_section = sections["Summary"]
    for line in lines:
        heading = line.partition("on the validation data")[0].strip(", ").lower()
        if heading in titles:
            current_section = sections[titles[heading]]
        current_section.append(line.strip())
    return sections


@every_metric
@pytest.mark.grid
def test_the_tables_of_the_text_report(name, payments):
    with open_report(payments.path, **OPTIONS, metric=name) as report:
        sections = split_into_sections(render_text(report).splitlines())
    for row in expected_rows(name, payments):
        assert any(line.startswith(row.label) and row.value in line for line in sections[row.section]), row


@cache
def read_pdf_sections(path, metric_names):
    """The text of each section without spaces, by its title, in a report of these metrics."""
    with open_report(path, **OPTIONS, metric=metric_names) as report:
        pdf = Pdf(render_pdf(report))
    sections = split_into_sections(pdf.text.splitlines())
    return {title: without_spaces("".join(lines)) for title, lines in sections.items()}


@pytest.mark.usefixtures("blank_charts")
@every_metric
@pytest.mark.grid
def test_the_tables_of_the_pdf(name, payments):
    # A PDF takes a second or two to make, so several metrics share one.
    names = tuple(SPECS)
    batch_start = names.index(name) // METRICS_PER_PDF * METRICS_PER_PDF
    sections = read_pdf_sections(payments.path, names[batch_start : batch_start + METRICS_PER_PDF])
    for row in expected_rows(name, payments):
        assert without_spaces(row.label) in sections[row.section], row
        assert without_spaces(row.value) in sections[row.section], row
