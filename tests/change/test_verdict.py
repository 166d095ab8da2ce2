"""The verdict's reasons, against runs that are made to differ in known ways."""

import pandas as pd
import pytest

from misslens.cli.main import main
from tests.change.scenes import PRICED, ROLES, change_between, month, saved


def run_of(tp, fn, fp, tn):
    cells = {(1, 0.9): tp, (1, 0.1): fn, (0, 0.9): fp, (0, 0.1): tn}
    return pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=["label", "score"])


def test_a_trade_of_misses_for_false_alarms_is_not_called_better(tmp_path, capsys):
    before = saved(run_of(18, 2, 60, 120), tmp_path / "before.csv")
    now = saved(run_of(12, 8, 10, 170), tmp_path / "now.csv")
    main(["evaluate", str(now), "--against", str(before), "--threshold", "0.5"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "44 fewer errors than before.csv (18 against 62), because false alarms were rarer." in printed
    assert "The misses went from 2 to 8, and the false alarms from 60 to 10." in printed
    assert "false-positive rate 33.3% → 5.6% −50 recall 90.0% → 60.0% +6 In all −44" in printed


def test_more_positives_are_not_called_less_to_catch(tmp_path):
    change = change_between(tmp_path, run_of(20, 20, 0, 60), run_of(42, 8, 0, 150), threshold=0.5, **ROLES)
    assert "because the detector did better and positives were rarer, although there were more" in change["verdict"]


@pytest.mark.parametrize(("factor", "is_other_scale"), [(100, True), (0.01, True), (0.6, False)])
def test_scores_on_another_scale_are_named_as_the_reason(tmp_path, factor, is_other_scale):
    now = month(2)
    verdict = change_between(tmp_path, month(1), now.assign(score=now.score * factor), **PRICED)["verdict"]
    assert ("because the scores are on another scale" in verdict) == is_other_scale
