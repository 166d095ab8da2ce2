"""Beside --counts, every setting either works in every output or is refused by name."""

import pytest

from misslens.settings.kinds import Control
from misslens.settings.settings import FILE_LISTS, FILES, SPECS

COUNTS = ("--counts", "184,37,16,1763")

EXAMPLES = {
    "positive": "yes",
    "negative": "no",
    "unknown": "pending",
    "missing": "ERROR",
    "labels_id": "id",
    "where": "region=north",
    "from_": "2025-01-01",
    "until": "2025-02-01",
    "timezone": "Europe/Athens",
    "incidents_timezone": "Europe/Athens",
    "deadline": "5m",
    "lead": "5m",
    "quiet_window": "5m",
    "top": "10",
    "min_grade": "2",
    "separator": ";",
    "encoding": "cp1253",
    "header_row": "2",
    "keep_negatives": "500",
    "renamed": "score=risk",
    "threshold": "0.3",
    "min_recall": "0.9",
    "min_precision": "0.9",
    "min_specificity": "0.9",
    "max_alerts": "100",
    "current": "0.4",
    "current_with": "hold=10m",
    "also_flag": "amount>900",
    "never_flag": "amount<5",
    "rule_off": "amount<5",
    "auto_threshold": "0.9",
    "cost_review": "3",
    "review_capacity": "40/day",
    "hold": "10m",
    "cooldown": "4h",
    "warm_up": "1d",
    "mature_after": "30d",
    "cost_fp": "3",
    "cost_fp_level": "high=5",
    "cost_fn": "40",
    "cost_fn_level": "high=50",
    "cost_fp_rate": "3%",
    "cost_fp_extra": "2",
    "cost_fn_rate": "0.9",
    "cost_fn_extra": "15",
    "capacity": "100",
    "overload_factor": "3",
    "cost_unit": "euros",
    "cost_rationale": "A miss is a written-off loan.",
    "held_out_value": "test",
    "held_out_from": "2025-02-01",
    "held_out_share": "0.3",
    "seed": "7",
    "compare_threshold": "0.6",
    "compare_direction": "low",
    "compare_confidence_of": "none",
    "metric": "specificity",
    "counts": "0,0,10,9990",
    "prevalence": "0.005",
    "beta": "0.5",
    "require": "recall>=90%",
    "positive_means": "a default",
    "label_source": "the loan book",
    "title": "Loans",
    "author": "A. Analyst",
    "conclusion": "Keep it.",
    "without_section": "thresholds",
    "with_section": "paper",
}
"""A value other than the default, for each setting whose kind does not suggest one."""

COMPANIONS = {"overload_factor": ("--capacity", "100")}
"""For a setting that works on a typed matrix only together with another."""


def example_arguments(spec):
    if spec.kind.control is Control.CHECK_BOX:
        return [spec.option]
    return [spec.option, example_value(spec)]


def example_value(spec):
    if spec.name in EXAMPLES:
        return EXAMPLES[spec.name]
    if spec.name in (*FILES, *FILE_LISTS):
        return "other.csv"
    if spec.kind.lists is not None or spec.kind.control is Control.COLUMN_MENU:
        return "name"
    other_choices = [choice for choice in spec.kind.choices if choice != spec.default]
    assert other_choices, f"Add a value for {spec.name} to EXAMPLES."
    return other_choices[0]


@pytest.mark.parametrize("spec", SPECS.values(), ids=list(SPECS))
def test_a_setting_works_in_every_output_or_is_refused_by_name(run, tmp_path, spec):
    (tmp_path / "other.csv").touch()
    arguments = [*COUNTS, *example_arguments(spec), *COMPANIONS.get(spec.name, ())]
    as_text = run("evaluate", *arguments)
    as_json = run("evaluate", *arguments, "--json")
    as_files = run("report", *arguments, "--pdf", "report.pdf", "--csv", "tables")

    if not spec.works_on_typed_matrix:
        for result in (as_text, as_json, as_files):
            assert f" {spec.option} cannot be used" in result.refusal
        assert not (tmp_path / "report.pdf").exists()
        assert not (tmp_path / "tables").exists()
        return

    assert as_text.status == 0, as_text.err
    assert as_text.out
    assert as_json.json["counts"]
    assert as_files.status == 0, as_files.err
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert list((tmp_path / "tables").glob("*.csv"))


@pytest.mark.parametrize("name", COMPANIONS)
def test_a_setting_without_its_companion_is_refused_by_name(run, name):
    spec = SPECS[name]
    assert f"{spec.option} needs" in run("evaluate", *COUNTS, *example_arguments(spec)).refusal
