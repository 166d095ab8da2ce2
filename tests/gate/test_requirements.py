"""Writing a requirement, its verdict, and what each output says of it."""

import json
import operator
import random
from fractions import Fraction

import pandas as pd
import pytest
from pypdf import PdfReader

import misslens
from misslens.evaluation.evaluation import TypedEvaluation
from misslens.project.saving import save_project
from misslens.reports.content.requirements import value_text
from misslens.reports.writers.json.requirements import check_at_once
from misslens.settings.settings import Settings
from tests.reports.scenes import BASIC, read_csv

ROLES = ("--id", "id", "--score", "score", "--label", "label", "--threshold", "0.5")
SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("recal>=0.5", "Did you mean “recall”?"),
        ("Recall>=0.5", "Did you mean “recall”?"),
        ("recall.lo>=0.5", "“recall.low”"),
        ("newly_missed<=0", "“change.newly_missed”"),
        ("change.newly_mised<=0", "“change.newly_missed”"),
        ("slices.app.v1.2.recal>=0.5", "“slices.app.v1.2.recall”"),
        ("slices.channel.recall>=0.5", "slices.COLUMN.VALUE.recall"),
        ("zzz>=1", "summary.csv"),
        ("recall", "Put it in quotes"),
        ("recall=>0.5", "one of >="),
        ("recall!=0.5", "one of >="),
        ("recall>=", "must end in a number"),
        ("recall>=nan", "must end in a number"),
        ("recall<inf", "must end in a number"),
        ("recall>=0.5 and precision>=0.5", "no figure"),
        ("recall >= 80% where amount<100", "slices.amount<100.yes.recall >= 80%"),
        ("fn<=5%", "not a share"),
        ("false_positive_rate<=5", "write 5%"),
        ("slices." + "a." * 600 + "fn<1", "at most 1,000"),
    ],
)
def test_a_mistake_is_refused_before_the_data_is_read(run, tmp_path, text, said):
    (tmp_path / "empty.csv").touch()
    assert said in run("evaluate", "empty.csv", "--require", text).refusal


def test_verdicts_are_exact_and_no_value_is_rounded_across_its_limit():
    generator = random.Random(0)
    for _ in range(400):
        tp, fp, fn, tn = (generator.randint(1, generator.choice([4, 9, 10**6])) for _ in range(4))
        figures = {
            "recall": Fraction(tp, tp + fn),
            "youden_j": Fraction(tp, tp + fn) + Fraction(tn, tn + fp) - 1,
            "alerts_per_finding": Fraction(tp + fp, tp),
        }
        name = generator.choice(list(figures))
        sign = generator.choice(list(SIGNS))
        limit = f"{float(figures[name]):.{generator.randint(1, 6)}f}"
        checked = check_at_once(f"{name}{sign}{limit}", TypedEvaluation(Settings().changed(counts=(tp, fp, fn, tn))))
        assert checked.met == SIGNS[sign](figures[name], Fraction(limit)), checked
        shown = value_text(checked).replace(",", "")
        shown_number = Fraction(shown.removesuffix("%")) / (100 if shown.endswith("%") else 1)
        assert checked.met == SIGNS[sign](shown_number, Fraction(limit)), (checked, shown)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("precision>=0", "no alerts"),
        ("change.newly_missed<=0", "no earlier run was read"),
        ("held_out.recall>=0", "there is no held-out data"),
        ("incidents.never<=0", "there are no incidents"),
        ("slices.channel.shops.fp<=0", "no case has “shops” in “channel”; the nearest is “shop”"),
        ("slices.chanel.shop.fp<=0", "there is no column “chanel”; the nearest is “channel”"),
    ],
)
def test_a_figure_without_a_value_is_unmet_and_says_why(data, text, reason):
    result = misslens.evaluate(data, **BASIC | {"threshold": "none"}, require=text)
    assert result.json["requirements"] == [{"requirement": text, "value": None, "met": False, "reason": reason}]


def test_a_hidden_held_out_result_is_not_revealed(data, tmp_path):
    settings = Settings().changed(**BASIC, held_out_share=0.3, require="held_out.recall>=0")
    project = save_project(tmp_path / "p.misslens", data, settings)
    (checked,) = misslens.evaluate(project.path).json["requirements"]
    assert checked["value"] is None
    assert "until the policy is locked" in checked["reason"]


def test_a_project_keeps_its_requirements_and_none_locks_it(run, data, tmp_path):
    assert run("evaluate", data, *ROLES, "--require", "recall>=99%", "--save-project", "p.misslens").status == 3
    assert run("evaluate", "p.misslens").status == 3
    assert run("evaluate", "p.misslens", "--threshold", "0").status == 0
    assert "requirements" not in run("evaluate", "p.misslens", "--unset", "require", "--json").json

    save_project(tmp_path / "newer.misslens", data, Settings().changed(**BASIC, require=["novelty>=1", "tp>0"]))
    result = run("evaluate", "newer.misslens", "--json")
    assert result.status == 3
    assert [checked["met"] for checked in json.loads(result.out)["requirements"]] == [False, True]


def test_a_met_gate_is_quiet_on_standard_error(run):
    result = run("evaluate", "--counts", "9,1,1,89", "--require", "recall>=90%")
    assert (result.status, result.err) == (0, "")
    assert "The requirement is met." in result.out


@pytest.mark.usefixtures("blank_charts")
def test_a_failed_gate_is_written_everywhere_and_names_the_regressed_cases(run, data, tmp_path):
    rows = pd.read_csv(data)
    lost = rows[(rows.label == 1) & (rows.score >= 0.4) & (rows.score < 0.5)]
    costliest_first = lost.sort_values("amount", ascending=False).id.tolist()
    options = (data, *ROLES, "--current", "0.4", "--cost-fn-column", "amount")
    options += ("--require", "fp>=0", "--require", "current.changed.newly_missed<=0")

    printed = run("evaluate", *options, "--json")
    assert printed.status == 3
    regression = {"against": "current", "cases": len(lost), "ids": costliest_first}
    assert json.loads(printed.out)["regressions"] == [regression]
    assert f"current.changed.newly_missed<=0: {len(lost)}\n" in printed.err
    assert ", ".join(costliest_first) in printed.err

    assert run("report", *options, "--pdf", "r.pdf", "--csv", "tables").status == 3
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "r.pdf").pages]
    in_words = f"Cases newly missed against the current policy must be at most 0, and is {len(lost)}."
    assert f"1 of 2 requirements is unmet. {in_words}" in pages[0]
    assert f"newly missed against the current policy: {costliest_first[0]}," in " ".join(pages)
    written = read_csv(tmp_path / "tables" / "requirements.csv")
    assert [row["met"].lower() for row in written] == ["true", "false"]
    assert written[1]["value"] == str(len(lost))
    assert pd.read_csv(tmp_path / "tables" / "regressions.csv").id.tolist() == costliest_first


def test_a_version_is_named_by_its_file_and_the_cases_that_only_it_catches_are_all_listed(run, tmp_path):
    old = pd.DataFrame({"id": range(300), "label": [1] * 200 + [0] * 100})
    old["score"] = 0.1 + 0.8 * old.label
    old.to_csv(tmp_path / "v1.csv", index=False)
    old.assign(score=old.score.mask(old.id < 120, 0.2)).to_csv(tmp_path / "v2.csv", index=False)
    figures = ("v1.csv.only_it_catches<=0", "v1.recall>=1", "score in v1.csv.only_main_catches<=0", "v2.csv.rank<=1")
    options = [f"--require=detectors.{figure}" for figure in figures]

    result = run("report", "v2.csv", *ROLES, "--compare-file", "v1.csv", *options, "--csv", "tables")
    assert result.status == 3
    assert pd.read_csv(tmp_path / "tables" / "requirements.csv").value.tolist() == [120, 1, 0, 2]
    assert "120 cases caught by “v1.csv” and missed by “v2.csv”: " in result.err
    assert sorted(pd.read_csv(tmp_path / "tables" / "regressions.csv").id) == list(range(120))


def test_a_count_that_lacks_the_skipped_cases_is_that_of_the_json_and_says_so(run, tmp_path):
    old = pd.DataFrame({"id": range(30), "label": [1] * 20 + [0] * 10, "score": [0.3] * 2 + [0.9] * 18 + [0.1] * 10})
    old.assign(new=old.score.mask(old.id < 12)).to_csv(tmp_path / "both.csv", index=False)
    compared = ["--compare", "new", "--require", "detectors.new.only_main_catches<=0"]
    result = run("evaluate", "both.csv", *ROLES, *compared)
    assert result.status == 0
    assert "without 12 unscored positives" in " ".join(result.out.split())

    pinned = [*ROLES, "--score", "new", "--current", "0.5", "--current-with", "score=score"]
    pinned += ["--require", "current.changed.newly_missed<=0", "--require", "recall>=1"]
    printed = run("evaluate", "both.csv", *pinned, "--json").json
    assert printed["requirements"][0]["value"] == printed["current"]["changed"]["newly_missed"] == 0
    (warning,) = (warning for warning in printed["warnings"] if warning["code"] == "cases-dropped")
    assert "10 cases that the current policy catches are unscored now" in warning["text"]
    text = " ".join(run("evaluate", "both.csv", *pinned).out.split())
    assert "caught cases are also unscored" in text
    assert "without 12 unscored positives" in text
    assert "newly_missed<=0: 10\n" in run("evaluate", "both.csv", *pinned, "--unscored", "unflagged").err


def test_the_newly_missed_since_an_earlier_run_are_named(run, data, tmp_path):
    before = pd.read_csv(data, dtype=str)
    now = before.assign(score=before.rival).sample(frac=1, random_state=0)
    now.to_csv(tmp_path / "now.csv", index=False)
    is_lost = (before.label == "1") & (before.score.astype(float) >= 0.5) & (before.rival.astype(float) < 0.5)
    options = (*ROLES, "--against", data, "--require", "change.newly_missed<=0", "--json")

    result = run("evaluate", "now.csv", *options)
    (regression,) = json.loads(result.out)["regressions"]
    assert result.status == 3
    assert sorted(regression["ids"]) == sorted(before.id[is_lost])
    assert f"{is_lost.sum()} cases newly missed against the earlier run: {regression['ids'][0]}," in result.err

    now.assign(id="other " + now.id).to_csv(tmp_path / "other-ids.csv", index=False)
    result = run("evaluate", "other-ids.csv", *options)
    assert result.status == 3
    assert "no case is in both runs" in result.err


def test_a_cause_that_a_rule_has_mended_has_no_misses(run, data):
    run("evaluate", data, *ROLES, "--save-project", "p.misslens")
    run("reviews", "cause", "p.misslens", "cash", "--misses", "channel=atm")
    mended = ("evaluate", "p.misslens", "--also-flag", "channel=atm", "--json", "--require")
    assert run(*mended, "review.misses_by_cause.cash.misses<=0").json["requirements"][0]["value"] == 0
    assert run(*mended, "review.misses_by_cause.cahs.misses<=0").status == 3
