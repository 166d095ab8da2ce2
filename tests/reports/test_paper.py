"""The table of diagnostic accuracy, the participant flow, and plots as files."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import misslens
from misslens.core.errors import InputError
from misslens.reports.content.document import Facts, Figure, Matrix, Text
from misslens.reports.content.paper.cohorts import cohorts_of
from misslens.reports.content.paper.flow import flow_chart
from misslens.reports.content.paper.footnote import footnote
from misslens.reports.content.paper.section import paper_subsections
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.content.sections.thresholds import further_metrics_blocks
from misslens.reports.writers.csv.paper import diagnostic_accuracy_table
from misslens.reports.writers.plots import plot_image
from misslens.settings.report_sections import OPTIONAL_SECTIONS
from tests.reports.scenes import INCIDENTS, open_report, write_payments

ROLES = {"label": "ill", "score": "marker", "threshold": 0.5}
ONLY_PAPER = {"with_section": ["paper"], "without_section": [name for name in OPTIONAL_SECTIONS if name != "paper"]}


@pytest.fixture
def patients(tmp_path):
    generator = np.random.default_rng(3)
    ill = generator.random(200) < 0.35
    frame = pd.DataFrame({"ill": ill * 1.0, "marker": (ill + generator.normal(size=200)).round(1)})
    frame["other"] = (ill + 2 * generator.normal(size=200)).round(1)
    frame["site"] = generator.choice(["a", "b", "c"], 200)
    frame["count"] = generator.integers(1, 5, 200)
    frame.loc[:6, "ill"] = np.nan
    frame.loc[4:14, "marker"] = np.nan
    frame.loc[20:24, "other"] = np.nan
    frame.to_csv(tmp_path / "patients.csv", index=False)
    return frame


def evaluate(tmp_path, **options):
    with open_report(tmp_path / "patients.csv", **(ROLES | options)) as report:
        return report.evaluation


def delong_interval(positives, negatives):
    wins = (positives[:, None] > negatives) + 0.5 * (positives[:, None] == negatives)
    variance = wins.mean(axis=1).var(ddof=1) / len(positives) + wins.mean(axis=0).var(ddof=1) / len(negatives)
    return wins.mean() + np.array([-1, 1]) * 1.959964 * np.sqrt(variance)


def mover_ratio(top, bottom):
    """Donner and Zou's closed form, on SciPy's Wilson intervals with continuity correction."""
    (p1, l1, u1), (p2, l2, u2) = (
        (hits / trials, *binomtest(hits, trials).proportion_ci(method="wilsoncc")) for hits, trials in (top, bottom)
    )
    low = (p1 * p2 - np.sqrt((p1 * p2) ** 2 - l1 * u2 * (2 * p1 - l1) * (2 * p2 - u2))) / (u2 * (2 * p2 - u2))
    high = (p1 * p2 + np.sqrt((p1 * p2) ** 2 - u1 * l2 * (2 * p1 - u1) * (2 * p2 - l2))) / (l2 * (2 * p2 - l2))
    return [low, high]


def flow_sizes(evaluation, cohort):
    """Of the rows read, left out and evaluated, and then of the four cells."""
    evaluated, _, _, *cells, read, left_out = flow_chart(evaluation, cohort).boxes
    return [int(re.search(r"n = (\d+)", box.text)[1]) for box in (read, left_out, evaluated, *cells)]


def expected_sizes(frame, kept, weight=None):
    counted = frame[kept].dropna(subset=["ill", "marker"])
    weights = counted[weight] if weight else pd.Series(1, counted.index)
    flagged = counted.marker >= 0.5
    cells = [weights[(flagged == flag) & (counted.ill == ill)].sum() for flag in (True, False) for ill in (1, 0)]
    return [len(frame), len(frame) - len(counted), weights.sum(), *cells]


def test_each_markers_figures_agree_with_the_oracles_on_the_common_cases(patients, tmp_path):
    evaluation = evaluate(tmp_path, compare=["other"], compare_threshold=[1])
    names, *rows = diagnostic_accuracy_table(evaluation)
    table = pd.DataFrame(rows, columns=names).set_index(["marker", "figure"])
    common = patients.dropna()
    ill = common.ill == 1
    for marker, cutoff in (("marker", 0.5), ("other", 1)):
        figures = table.loc[marker]
        flagged = common[marker] >= cutoff
        assert set(figures.cutoff) == {f"≥ {cutoff}"}
        hits = {"recall": flagged[ill], "specificity": ~flagged[~ill], "precision": ill[flagged], "npv": ~ill[~flagged]}
        for name, hit in hits.items():
            interval = proportion_confint(hit.sum(), len(hit), method="wilson")
            found = figures.loc[name, ["n", "out_of", "low", "high"]].tolist()
            assert found == pytest.approx([hit.sum(), len(hit), *interval])
        assert figures.value["positive_likelihood_ratio"] == pytest.approx(flagged[ill].mean() / flagged[~ill].mean())
        scores = common[marker].to_numpy()
        area = [roc_auc_score(ill, scores), *delong_interval(scores[ill], scores[~ill])]
        assert figures.loc["roc_auc", ["value", "low", "high"]].tolist() == pytest.approx(area)
    assert f"Only the {len(common)} records" in footnote(evaluation, cohorts_of(evaluation)[0])
    assert flow_sizes(evaluation, cohorts_of(evaluation)[0]) == expected_sizes(patients, patients.other.notna())
    assert flow_chart(evaluation, cohorts_of(evaluation)[0]).boxes[-1].text.endswith("lacks other marker: 5")


@pytest.mark.parametrize(
    "cells", [(26, 14, 15, 58), (9, 1, 1, 29), (3, 40, 12, 5), (20, 5, 0, 15), (840, 95, 160, 8905)]
)
def test_the_likelihood_ratios_intervals_agree_with_donner_and_zou(cells, tmp_path):
    tp, fp, fn, tn = cells
    misslens.evaluate(counts=cells, **ONLY_PAPER).to_csv(tmp_path)
    table = pd.read_csv(tmp_path / "diagnostic_accuracy.csv", index_col="figure")
    for name, (ill, well) in {"positive_likelihood_ratio": (tp, fp), "negative_likelihood_ratio": (fn, tn)}.items():
        rates = (ill, tp + fn), (well, fp + tn)
        found = table.loc[name]
        assert found.value == pytest.approx(ill / (tp + fn) / (well / (fp + tn)))
        assert [found.low, found.high] == pytest.approx(mover_ratio(*rates))
        if ill:
            # The continuity correction makes it wider than Koopman's score interval.
            low, high = confint_proportions_2indep(
                *rates[0], *rates[1], compare="ratio", method="score", correction=False
            )
            assert found.low <= low < high <= found.high


@pytest.mark.parametrize("weight", [None, "count"])
def test_the_flow_accounts_for_every_row(patients, tmp_path, weight):
    evaluation = evaluate(tmp_path, where=["site!=c"], weight=weight)
    (cohort,) = cohorts_of(evaluation)
    kept = patients.site != "c"
    assert flow_sizes(evaluation, cohort) == expected_sizes(patients, kept, weight)
    assert flow_chart(evaluation, cohort).boxes[-1].text.splitlines()[1:] == [
        f"filtered out: {(~kept).sum()}",
        f"no reference: {patients.ill[kept].isna().sum()}",
        f"no test result: {patients.marker[kept & patients.ill.notna()].isna().sum()}",
    ]


def test_held_out_rows_lead_with_a_flow_of_their_own(patients, tmp_path):
    later = patients[patients.site == "a"]
    later.to_csv(tmp_path / "later.csv", index=False)
    evaluation = evaluate(tmp_path, held_out=tmp_path / "later.csv", also_flag=["other>99"])
    held_out, validation = cohorts_of(evaluation)
    known = later.dropna(subset=["ill", "marker"])
    assert f"and ROC area {roc_auc_score(known.ill, known.marker):.3f}." in footnote(evaluation, held_out)
    assert flow_sizes(evaluation, held_out) == expected_sizes(later, later.site.notna())
    assert flow_sizes(evaluation, validation) == expected_sizes(patients, patients.site.notna())
    assert flow_chart(evaluation, held_out).title == "Participant flow, held-out set"


def test_the_footnote_says_where_the_cutoff_was_chosen(patients, tmp_path):
    patients[:100].to_csv(tmp_path / "later.csv", index=False)
    alone = evaluate(tmp_path, threshold=None, choose="youden")
    sensitivity = alone.cross_validation.outcomes["rows"].metrics["recall"].value
    assert f"Cross-validated, its sensitivity is {sensitivity:.1%}" in footnote(alone, cohorts_of(alone)[0])
    evaluation = evaluate(tmp_path, threshold=None, choose="youden", held_out=tmp_path / "later.csv")
    held_out, validation = cohorts_of(evaluation)
    assert "chosen in the derivation set (best Youden's J), and not in this one" in footnote(evaluation, held_out)
    assert "chosen on these same data" in footnote(evaluation, validation)


@pytest.mark.parametrize("rule", [{"min_recall": 0.9}, {"max_alerts": "20%"}, {"threshold": "none"}, {}])
def test_a_paper_has_none_of_the_words_of_alerting(patients, tmp_path, rule):
    evaluation = evaluate(tmp_path, compare=["other"], **({"threshold": None} | rule))
    (cohort,) = cohorts_of(evaluation)
    texts = [footnote(evaluation, cohort), *(marker.cutoff for marker in cohort.markers)]
    texts += [box.text for box in flow_chart(evaluation, cohort).boxes]
    assert not re.findall(r"flag|alert|alarm|recall|threshold|\brows?\b|\bcases?\b", " ".join(texts))


def test_page_one_of_a_report_for_a_paper_speaks_of_a_test(patients, tmp_path):
    with open_report(tmp_path / "patients.csv", **ROLES, **ONLY_PAPER, compare=["other"]) as report:
        blocks = [block for section in build_sections(report, for_print=True) for block in section.blocks]
    matrix = next(block for block in blocks if isinstance(block, Matrix))
    chart = next(block for block in blocks if isinstance(block, Figure)).charts[0]
    assert blocks[0].text == "Test positive when marker ≥ 0.5"
    assert matrix.words.results == ("test positive", "test negative")
    texts = [block.text for block in blocks if isinstance(block, Text)]
    texts += [fact for block in blocks if isinstance(block, Facts) for fact in block.with_values().values()]
    assert not [text for text in texts if re.search("flag|alert|alarm", text.lower())]
    counted = patients.dropna(subset=["ill", "marker"])
    sensitivity, specificity = (np.interp(0.45, series.x, series.y) for series in chart.series)
    assert sensitivity == pytest.approx((counted.marker[counted.ill == 1] >= 0.5).mean())
    assert specificity == pytest.approx((counted.marker[counted.ill == 0] < 0.5).mean())


def test_a_chosen_cutoff_is_drawn_at_the_number_that_is_printed():
    patients = pd.DataFrame({"ill": [0, 0, 1, 1], "marker": [0.03, 0.16, 0.22, 0.5]})
    with open_report(patients, label="ill", score="marker", choose="youden", **ONLY_PAPER) as report:
        blocks = build_sections(report, for_print=True)[0].blocks
    assert blocks[0].text == "Test positive when marker ≥ 0.2"
    assert next(block for block in blocks if isinstance(block, Figure)).charts[0].threshold_at == ("x", 0.2)


def test_a_report_for_a_paper_has_one_roc_figure_and_one_interval_of_its_area(patients, tmp_path):
    with open_report(tmp_path / "patients.csv", **ROLES, with_section=["paper"], compare=["other"]) as report:
        blocks = [block for section in build_sections(report, for_print=True) for block in section.blocks]
        further = further_metrics_blocks(report.evaluation)[0].trimmed()
    squares = [chart for block in blocks if isinstance(block, Figure) for chart in block.charts if chart.is_square]
    assert [chart.title for chart in squares] == ["Receiver operating characteristic"]
    assert "ROC area" not in [cells[0] for cells in further.shown(further.size)]


def test_sampling_weights_are_not_passed_off_as_counts(patients, tmp_path):
    evaluation = evaluate(tmp_path, weight="count", weight_kind="sampling")
    (cohort,) = cohorts_of(evaluation)
    assert "weighted n = " in flow_chart(evaluation, cohort).boxes[1].text
    assert "Wilson" not in footnote(evaluation, cohort)
    assert "DeLong's method" not in footnote(evaluation, cohort)


def test_incidents_have_no_flow_and_the_report_says_why(tmp_path):
    write_payments(tmp_path / "payments.csv")
    with open_report(tmp_path / "payments.csv", **INCIDENTS) as report:
        (subsection,) = paper_subsections(report.evaluation, with_charts=True)
    *_, roc, reason = subsection.blocks
    assert isinstance(roc, Figure)
    assert roc.charts[0].is_square
    assert isinstance(reason, Text)
    assert "no flow diagram" in reason.text


def test_the_plots_of_a_typed_matrix_are_written_in_three_formats(tmp_path):
    result = misslens.evaluate(counts=(26, 14, 15, 58), **ONLY_PAPER)
    png, svg, pdf = result.to_plots(tmp_path / "plots")
    assert png.name == "participant-flow.png"
    with Image.open(png) as picture:
        assert picture.width == 1500
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert ">n = 113</text>" in svg.read_text(encoding="utf-8")
    assert "n = 58" in PdfReader(pdf).pages[0].extract_text()
    with pytest.raises(InputError, match="is a file"):
        result.to_plots(png)


def test_a_users_text_is_drawn_as_it_was_written(patients, tmp_path):
    evaluation = evaluate(tmp_path)
    title = "a<-5 0x10 $x$ #b & fi"
    image = plot_image(replace(flow_chart(evaluation, cohorts_of(evaluation)[0]), title=title))
    assert title in PdfReader(io.BytesIO(image.encoded(".pdf"))).pages[0].extract_text()
    assert re.search(r"font-family: 'DejaVu Sans'[^>]*>a&lt;-5", image.encoded(".svg").decode())


def test_the_mark_of_a_rough_interval_is_explained_once(tmp_path):
    path = tmp_path / "few.csv"
    pd.DataFrame({"ill": [0, 0, 1, 0, 1, 1] * 8, "marker": np.tile(np.arange(6) / 5, 8)}).to_csv(path, index=False)
    with open_report(path, **ROLES, **ONLY_PAPER, metric=["prevalence"]) as report:
        sections = build_sections(report, for_print=False)
    texts = [block.text for section in sections for block in section.blocks if isinstance(block, Text)]
    assert sum("marks a rough interval" in text for text in texts) == 1
