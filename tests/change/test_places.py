"""The search for where a change lies."""

import pandas as pd
import pytest
from scipy.stats import binomtest

import misslens
from misslens.reports.content.change.where import where_it_lies
from tests.change.scenes import PRICED, case_costs, change_between, month, saved


def test_it_finds_what_was_planted(tmp_path):
    runs = month(1, 3000).assign(batch="May"), month(2, 3000, takeovers=0.05).assign(batch="June")
    change = change_between(tmp_path, *runs, **PRICED)
    (place,) = change["places"]
    assert (place["condition"], place["cell"]) == ("device=tablet", "fn")
    for name, frame in zip(("before", "now"), runs, strict=True):
        positives = frame.query("device == 'tablet' and label == 1")
        expected = {"positives": len(positives), "errors": (positives.score < 0.5).sum()}
        assert place[name] == pytest.approx(expected | {"cost": case_costs(positives).sum()})
    assert "lies where device=tablet" in change["verdict"]


def test_where_only_the_positives_grew_beyond_chance_the_misses_are_not_said_to_have(tmp_path):
    before = month(1, 2000).drop(columns=["id", "time"]).assign(amount=50)
    on_tablets = before.query("device == 'tablet' and label == 1")
    caught = on_tablets.query("score >= 0.5")
    now = pd.concat([before, caught, caught, caught, on_tablets.query("score < 0.5").head(12)])
    result = misslens.evaluate(
        saved(now, tmp_path / "now.csv"), against=saved(before, tmp_path / "before.csv"), **PRICED
    )
    change = result._report.evaluation.change
    (place,) = change.places
    assert binomtest(place.before.errors, place.before.errors + place.now.errors).pvalue > 0.05
    clause = where_it_lies(change, whole_could_be_chance=True).clause
    assert clause == "; but the positives grew beyond chance where device=tablet"


def test_it_narrows_to_two_conditions_and_finds_false_alarms(tmp_path):
    now = month(2, 3000)
    now.loc[(now.country == "FR") & (now.device == "web"), "score"] = 0.9
    places = change_between(tmp_path, month(1, 3000), now, **PRICED)["places"]
    (place,) = (place for place in places if place["cell"] == "fp")
    assert set(place["condition"].split(" and ")) == {"country=FR", "device=web"}


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(1, 3))
@pytest.mark.parametrize("everywhere", [{}, {"prevalence": 0.3}, {"strength": 0.5}, {"rows": 4000}])
def test_noise_and_an_even_change_have_no_place(tmp_path, seed, everywhere):
    now = month(seed + 10, **{"rows": 2000} | everywhere)
    assert change_between(tmp_path, month(seed, 2000), now, **PRICED)["places"] == []


def test_a_few_customers_with_many_rows_make_no_place(tmp_path):
    def repeated(seed, **story):
        customers = month(seed, 300, **story).rename(columns={"id": "customer_id"}).drop(columns="time")
        return customers.loc[customers.index.repeat(15)]

    assert change_between(tmp_path, repeated(1), repeated(2), **PRICED)["places"] == []
    (place,) = change_between(tmp_path, repeated(1), repeated(2, takeovers=0.25), **PRICED)["places"]
    assert place["condition"] == "device=tablet"
