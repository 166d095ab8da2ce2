"""Several classes, from the file to every output, held to scikit-learn."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn import metrics

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.class_study import options_to_study
from misslens.reports.content.report_data import ReportData
from misslens.reports.writers.pdf.report import render_pdf
from misslens.reports.writers.text_report import render_text
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, Selection

ANIMALS = ["big bird", "cat", "dog", "eel"]


def classified(names=ANIMALS, rows=200, seed=0, column="prob_{}"):
    """Synthetic: a label `truth`, a probability for each class, and the highest as `predicted`."""
    generator = np.random.default_rng(seed)
    true = generator.integers(len(names), size=rows)
    odds = np.exp(generator.normal(size=(rows, len(names))) + 2 * np.eye(len(names))[true])
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    frame = pd.DataFrame({"truth": np.array(names)[true], "predicted": np.array(names)[probabilities.argmax(axis=1)]})
    columns = [column.format(str(name).replace(" ", "_")) for name in names]
    return frame.join(pd.DataFrame(probabilities, columns=columns))


def assert_agrees(section, true, predicted, weight=None):
    true = [str(name) for name in true]
    predicted = [str(name) for name in predicted]
    names = list(section["matrix"])
    assert set(names) == {*true, *predicted}
    cells = [list(row.values()) for row in section["matrix"].values()]
    assert cells == pytest.approx(metrics.confusion_matrix(true, predicted, labels=names, sample_weight=weight))
    assert section["accuracy"] == pytest.approx(metrics.accuracy_score(true, predicted, sample_weight=weight))
    macro = metrics.precision_recall_fscore_support(
        true, predicted, average="macro", sample_weight=weight, zero_division=0
    )
    assert [section["macro"][name] for name in ("precision", "recall", "f1")] == pytest.approx(macro[:3])
    by_class = metrics.multilabel_confusion_matrix(true, predicted, labels=names, sample_weight=weight)
    for name, ((tn, fp), (fn, tp)) in zip(names, by_class, strict=True):
        assert section["by_class"][name]["counts"] == pytest.approx({"tp": tp, "fp": fp, "fn": fn, "tn": tn})


@pytest.mark.parametrize("seed", range(2))
def test_the_matrix_of_a_messy_file_agrees_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    frame = classified(list(range(5)), seed=seed)[["truth", "predicted"]]
    frame.loc[frame.predicted == 4, "predicted"] = 11
    frame["predicted"] = frame.predicted.mask(generator.random(200) < 0.1)
    frame["truth"] = frame.truth.astype(str).mask(generator.random(200) < 0.1, "pending")
    frame["w"] = generator.integers(1, 9, 200) / (seed + 1)
    frame["part"] = generator.choice(["train", "test", "other"], 200)
    result = misslens.evaluate(
        frame,
        predicted="predicted",
        positive="2",
        rest_negative=True,
        unknown="pending",
        weight="w",
        where="part!=other",
        split="part",
        held_out_value="test",
    )
    labelled = frame[(frame.truth != "pending") & (frame.part == "train")]
    counted = labelled.dropna()
    # The prediction is written 2.0 where the label has 2.
    predicted = ["11.0" if number == 11 else int(number) for number in counted.predicted]
    section = result.json["classes"]
    assert_agrees(section, counted.truth, predicted, counted.w)
    assert section["without_prediction"] == len(labelled) - len(counted)
    assert section["by_class"]["4"]["metrics"]["precision"]["value"] is None
    assert result.json["counts"] == pytest.approx(section["by_class"]["2"]["counts"])
    assert any("11.0" in warning.text for warning in result.warnings)


@pytest.mark.parametrize(
    ("names", "column"),
    [(ANIMALS, "prob_{}"), (ANIMALS, "{}_score"), (ANIMALS[:3], "{}"), (list(range(12)), "p{}"), ([-1, 0, 1], "p_{}")],
)
def test_the_highest_probability_is_the_predicted_class(names, column):
    frame = classified(names, column=column)
    # The last class can win, though it is never true.
    frame = frame[frame.truth != names[-1]] if len(names) > 3 else frame
    result = misslens.evaluate(frame.drop(columns="predicted").assign(p_max=0.9), positive=str(names[1]))
    assert_agrees(result.json["classes"], frame.truth, frame.predicted)
    assert result.json["guessed"]["score"] == column.format(names[1])


def test_lists_give_a_probability_for_each_class():
    frame = classified([0, 1, 2])
    probabilities = frame.iloc[:, 2:].to_numpy().tolist()
    records = [[{"label": name, "score": p} for name, p in zip("abc", row, strict=True)] for row in probabilities]
    as_numbers = pd.DataFrame({"truth": frame.truth, "out": map(json.dumps, probabilities)})
    assert_agrees(misslens.evaluate(as_numbers).json["classes"], frame.truth, frame.predicted)
    letters = frame[["truth", "predicted"]].map("abc".__getitem__)
    as_records = pd.DataFrame({"truth": letters.truth, "out": map(json.dumps, records)})
    assert_agrees(misslens.evaluate(as_records).json["classes"], letters.truth, letters.predicted)


def test_columns_that_are_numbered_otherwise_than_the_label_are_not_matched():
    frame = classified(list(range(5))).drop(columns="predicted")
    frame["truth"] += 1
    result = misslens.evaluate(frame, score="prob_1", positive="2", rest_negative=True)
    assert "classes" not in result.json


def test_a_bare_file_is_opened_on_the_class_with_the_most_misses():
    frame = classified().rename(columns={"truth": "animal"})
    most_missed = frame.animal[frame.animal != frame.predicted].value_counts().idxmax()
    score = f"prob_{most_missed.replace(' ', '_')}"
    guessed = {"label": "animal", "predicted": "predicted", "positive": most_missed, "score": score}
    assert misslens.evaluate(frame).json["guessed"] == guessed
    by_label = classified(rows=4400).sort_values("truth")[["truth", "predicted"]]
    assert misslens.evaluate(by_label).json["guessed"]["predicted"] == "predicted"
    assert misslens.evaluate(frame, score="prob_dog").json["guessed"]["positive"] == "dog"
    warnings = misslens.evaluate(frame, score="prob_dog", positive="cat").warnings
    assert any("but the positive class is “cat”" in warning.text for warning in warnings)


def test_no_class_is_guessed_for_a_score_that_could_be_about_any():
    frame = classified().rename(columns={"prob_cat": "score"})[["truth", "predicted", "score"]]
    with pytest.raises(misslens.Refusal, match="--positive"):
        misslens.evaluate(frame)


def test_a_label_value_that_is_never_predicted_is_asked_about():
    frame = classified()
    frame.loc[:30, "truth"] = "pending"
    with pytest.raises(misslens.Refusal, match="pending"):
        misslens.evaluate(frame)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"predicted": [0, 1, 2, 3] * 50}, {}, "Write the predicted classes as the label does"),
        ({}, {"lower_is_positive": True}, "no low end"),
        ({}, {"label": "predicted"}, "both the label and the prediction"),
    ],
)
def test_predictions_that_cannot_be_used_are_refused(changes, options, message):
    with pytest.raises(misslens.Refusal, match=message):
        misslens.evaluate(classified().assign(**changes), predicted="predicted", positive="cat", **options)


def test_there_may_be_a_thousand_classes():
    names = [f"c{number}" for number in range(1001)]
    frame = pd.DataFrame({"truth": names[:-1] + names[:1], "predicted": names})
    options = {"label": "truth", "predicted": "predicted", "positive": "c0"}
    with pytest.raises(misslens.Refusal, match="1,000 different values"):
        misslens.evaluate(frame, **options)
    with open_analysis(frame[:-1], options) as analysis:
        assert analysis.loaded.prepared.classes.correct == 1000


def test_two_classes_get_a_decision_and_no_matrix():
    frame = classified(["ham", "spam"])
    result = misslens.evaluate(frame, predicted="predicted", positive="spam")
    tn, fp, fn, tp = metrics.confusion_matrix(frame.truth, frame.predicted).ravel()
    assert result.counts.cells == (tp, fp, fn, tn)
    assert "classes" not in result.json
    assert "classes" not in result.tables
    with pytest.raises(misslens.Refusal, match="names no class"):
        misslens.evaluate(frame, predicted="prob_spam", positive="spam", rest_negative=True)


def test_every_count_leads_to_its_rows():
    frame = classified()
    with open_analysis(frame, {"where": "prob_cat<0.8"}) as analysis:
        matrix = analysis.loaded.prepared.classes

        def rows(group):
            selection = Selection(QueueKind.CLASSIFIED, group, order="file")
            return [case.row for case in list_cases(analysis.loaded, analysis.evaluation(), selection)]

        kept = frame[frame.prob_cat < 0.8]
        for place, name in enumerate(ANIMALS):
            is_true = kept.truth == name
            is_predicted = kept.predicted == name
            assert rows(matrix.rows_against_rest(place, "fn")) == list(kept.index[is_true & ~is_predicted])
            assert rows(matrix.rows_against_rest(place, "fp")) == list(kept.index[~is_true & is_predicted])
            assert rows(matrix.rows_in_cell(place, 2)) == list(kept.index[is_true & (kept.predicted == "dog")])


def test_studying_a_class_moves_both_detectors_and_keeps_the_held_out_rows():
    frame = classified().join(classified(seed=1, column="old_p_{}").iloc[:, 2:])
    options = {"score": "prob_cat", "compare": "old_p_cat", "held_out_share": 0.3, "threshold": 0.2}
    with open_analysis(frame, options) as before:
        settings = before.settings.changed(**options_to_study(before.loaded, before.settings, "dog"))
    assert (settings.positive, settings.score, settings.compare) == (("dog",), "prob_dog", ("old_p_dog",))
    assert settings.threshold is None
    with open_analysis(frame, settings.stated()) as after:
        assert np.array_equal(after.loaded.validation.included, before.loaded.validation.included)


def test_another_positive_class_brings_its_score_to_a_project(tmp_path):
    classified().to_csv(tmp_path / "animals.csv", index=False)
    with open_analysis(tmp_path / "animals.csv", {"positive": "cat"}) as analysis:
        analysis.save_copy(tmp_path / "animals.misslens")
    reopened = misslens.evaluate(tmp_path / "animals.misslens", positive="dog", threshold=0.3)
    assert reopened.counts == misslens.evaluate(classified(), score="prob_dog", threshold=0.3).counts


def test_the_reports_lead_with_the_largest_confusions():
    frame = classified([f"k{number}" for number in range(30)], rows=400)[["truth", "predicted"]]
    frame.loc[:24] = ["k7", "k21"]
    result = misslens.evaluate(frame)
    table = result.tables["class_matrix"].set_index("true \\ predicted")
    assert table.loc["k7", "k21"] == ((frame.truth == "k7") & (frame.predicted == "k21")).sum()
    assert result.tables["classes"].tp.sum() == (frame.truth == frame.predicted).sum()
    assert "classes.macro.f1" in list(result.tables["summary"].figure)
    with open_analysis(frame, {}) as analysis:
        report = ReportData.of(analysis, analysis.evaluation())
        pdf_text = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(render_pdf(report))).pages)
        for text in (render_text(report), pdf_text):
            assert f"true class k7 k21 {table.loc['k7', 'k21']} " in " ".join(text.split())
            assert "Flag when predicted is “k7”" in text
            assert "30 classes are too many to print" in text
            page_one = " ".join(text.split()).partition("How far to trust it")[0]
            assert f"Across 30 classes, {(frame.truth == frame.predicted).mean():.1%} of cases get" in page_one
            assert f"Most often confused: “k7” taken for “k21” ({table.loc['k7', 'k21']} cases)" in page_one
            assert "ccura" not in page_one
