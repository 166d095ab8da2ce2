"""A row that was only counted is no case, and whatever needs it is refused or says what it left out."""

import csv
from contextlib import contextmanager

import numpy as np
import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.choices.condition_help import scope_of, scope_of_rule
from misslens.analysis.explaining.case_differences import profile_cases
from misslens.analysis.explaining.weak_slices import find_weak_slices
from misslens.core.errors import InputError, Question
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.data.thinned_rows import ThinnedRows
from misslens.project.saving import save_project
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.labelled_rows import LabelledRows
from misslens.reports.writers.review_sheets import export_review_sheet
from misslens.reports.writers.text_report import render_text
from misslens.review.audit_events import draw_audit
from misslens.review.identity.keys import CaseKeys
from misslens.review.queues import count_unlisted, list_cases
from misslens.review.selection import Selection
from misslens.settings.every_row import NEED_EVERY_ROW, refuse_what_needs_every_row
from misslens.settings.settings import SPECS, Settings
from tests.warehouse.tables import differences, in_duckdb, in_file, payments

KEPT = 40
OPTIONS = {"label": "label", "score": "score", "threshold": 0.3}
ROWS = payments(6, decimals=3)
ROWS.loc[ROWS.label.eq(1).fillna(False) & ROWS.country.eq("IT"), "score"] /= 4
FALSE_ALARMS = ROWS[ROWS.label.eq(0).fillna(False) & (ROWS.score >= 0.3)]

WORK_ON_COUNTS = """
    title author conclusion paper without_section with_section
    positive_means label_source labels_independent require metric counts prevalence beta
    slice cross period weak_slices search_column search_also search_skip held_out split held_out_value held_out_from
    against against_labels
    seed also_flag never_flag rule_off auto_threshold cost_review cost_fp cost_fp_column cost_fp_rate cost_fp_extra
    cost_fp_level cost_fn cost_fn_column cost_fn_rate cost_fn_extra cost_fn_level capacity overload_factor cost_unit
    cost_rationale threshold choose min_recall min_precision min_specificity max_alerts current current_with sheet
    separator encoding header_row decimal missing quotes pad_rows renamed texts where time from_ until mature_after
    timezone day_first month_first time_unit repeated_hour strict unscored plain_score positive negative unknown
    rest_negative corrected_labels label score lower_is_positive id weight weight_kind keep_negatives table one_series
    held_out_labels labels_id pair_by_row
""".split()  # noqa: SIM905


@contextmanager
def counted(rows=ROWS, **options):
    with open_analysis(in_duckdb(rows), OPTIONS | {"keep_negatives": KEPT} | options) as analysis:
        yield analysis


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    with counted() as opened:
        yield opened.with_project(
            save_project(tmp_path_factory.mktemp("counted") / "p.misslens", None, opened.settings)
        )


def is_refused(name):
    """Itself, or for want of a setting that is."""
    return name in NEED_EVERY_ROW or any(all(map(is_refused, need.any_of)) for need in SPECS[name].needs)


def test_each_setting_is_known_to_work_on_counts_or_is_refused():
    unjudged = [name for name in SPECS if name not in WORK_ON_COUNTS and not is_refused(name)]
    assert unjudged == [], "list it in settings/every_row.py, or test it on counted rows and list it here"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cluster": "country"}, "--cluster adds up"),
        ({"time": "time", "current": 0.5, "current_with": ["hold=1h"]}, "The current policy's --hold"),
        ({"current": 0.5, "current_with": ["score=amount"]}, "another detector"),
    ],
)
def test_a_refusal_gives_its_reason_and_a_way_out(options, cause):
    settings = Settings().changed(**OPTIONS, **options)
    with pytest.raises(Question, match=f"{cause}.*only counted.*--keep-negatives") as refusal:
        refuse_what_needs_every_row(settings)
    ((_, way_out),) = refusal.value.choices
    refuse_what_needs_every_row(settings.changed(**way_out))


def test_a_queue_has_the_highest_rows_and_says_how_many_it_lacks(analysis, tmp_path):
    evaluation = analysis.evaluation()
    selection = Selection("fp", order="score", descending=True)
    sheet = tmp_path / "sheet.csv"
    message = export_review_sheet(ReportData.of(analysis, evaluation), selection, sheet)
    with sheet.open(encoding="utf-8-sig") as stream:
        scores = [float(row["score"]) for row in csv.DictReader(stream)]
    assert 0 < len(scores) <= KEPT
    assert scores == FALSE_ALARMS.score.nlargest(len(scores)).tolist()
    assert f"the {len(scores)} highest-scoring of {len(FALSE_ALARMS)}." in message

    # An unknown cell must not pass for an empty one, which would meet this.
    narrowed = Selection("fp", where=("country!=DE",))
    listed = FALSE_ALARMS.nlargest(len(scores), "score")
    assert len(list_cases(analysis.loaded, evaluation, narrowed)) == (listed.country != "DE").sum()
    assert count_unlisted(analysis.loaded, evaluation, Selection("fn")) == 0


def test_no_key_names_a_counted_row(analysis):
    keys = CaseKeys(analysis.loaded)
    cases = [CaseRef.of_row(0), CaseRef.of_row(len(analysis.loaded.dataset) - 1)]
    assert keys.find_cases(keys.for_listing(cases)) == [cases[0], None]


def test_what_would_read_unknown_cells_is_refused_or_gives_no_count(analysis, tmp_path):
    loaded = analysis.loaded
    attempts = [
        lambda: loaded.numbers("amount"),
        lambda: loaded.grouping("country"),
        lambda: loaded.rows_meeting("amount>20"),
        lambda: draw_audit(loaded.validation, CaseKeys(loaded), 0.3, size=10, bands=1, seed=0),
        lambda: LabelledRows(loaded, [], {}).write(tmp_path / "labels.csv"),
    ]
    for attempt in attempts:
        with pytest.raises(InputError, match="only counted"):
            attempt()
    for scope in (scope_of(loaded), scope_of_rule(loaded)):
        assert scope.check("country=elsewhere") == ("", None)
        with pytest.raises(InputError, match="contry"):
            scope.check("contry=DE")


def test_the_misses_are_explained_as_in_a_file_and_the_false_alarms_are_not(analysis, tmp_path):
    evaluation = analysis.evaluation()
    search = find_weak_slices(analysis.loaded, evaluation)
    with open_analysis(in_file(ROWS, tmp_path), OPTIONS) as full:
        in_full = find_weak_slices(full.loaded, full.evaluation())
        assert evaluation.split.row_counts == full.evaluation().split.row_counts
    assert [finding.sentence for finding in search.findings] == [one.sentence for one in in_full.findings_of("fn")]
    assert search.findings[0].condition == "country=IT"
    assert search.only_counted == ("fp",)

    profiles = profile_cases(analysis.loaded, evaluation)
    assert list(profiles.by_cell) == ["fn"]
    miss = list_cases(analysis.loaded, evaluation, Selection("fn", where=("country=IT",)))[0]
    difference = profiles.differences_of(miss).differences[0]
    assert (difference.trait.title, difference.beside_figure) == ("country", None)


def test_the_report_says_what_was_counted_and_nothing_of_weights(analysis):
    evaluation = analysis.completed(analysis.evaluation())
    text = " ".join(render_text(ReportData.of(analysis, evaluation, with_cases=True)).split())
    assert f"{len(ROWS):,} rows read" in text
    assert "DuckDB sent the positives and the highest-scoring negatives" in text
    listed = len(list_cases(analysis.loaded, evaluation, Selection("fp")))
    assert f"{len(FALSE_ALARMS) - listed} false alarms were only counted" in text
    assert "weight" not in text.lower()


def test_examples_that_all_cost_the_same_are_not_called_the_costliest():
    with counted(cost_fp=2, cost_fn=50) as analysis:
        text = render_text(ReportData.of(analysis, analysis.completed(analysis.evaluation()), with_cases=True))
    assert "no random sample, but those furthest from the threshold" in " ".join(text.split())


def test_shares_of_days_and_periods_are_the_files_and_no_capacity_is_guessed(tmp_path):
    options = {"time": "time", "period": "week", "held_out_from": "2025-03-15T09:00", "auto_threshold": 0.7}
    rows = ROWS.assign(score=ROWS.score.round(1))
    result = misslens.evaluate(in_duckdb(rows), keep_negatives=KEPT, **OPTIONS, **options).json
    expected = misslens.evaluate(in_file(rows, tmp_path), **OPTIONS, **options).json
    assert result["review_load"].pop("by_capacity") == [] != expected["review_load"].pop("by_capacity")
    assert result.pop("warehouse")["unlisted_false_alarms"] > 0
    assert differences(result, expected) == []


def test_a_trend_sees_a_counted_row_as_often_as_the_rows_that_it_stands_for():
    stands_for = np.array([1, 1, 300_000, 0, 100_000])
    rows = CountedRows("DuckDB", 2, 5, stands_for, True, None, np.zeros(5), np.zeros(5))
    thinned = ThinnedRows.of(np.ones(5, bool), rows)
    assert np.bincount(thinned.rows) * thinned.step == pytest.approx(stands_for, abs=thinned.step)
