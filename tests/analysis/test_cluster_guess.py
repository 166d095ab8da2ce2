import numpy as np
import pandas as pd
import pytest

from misslens.analysis.analysis import open_analysis
from misslens.analysis.explaining.cluster_guess import guess_cluster_column


def guessed(frame, **options):
    with open_analysis(frame, {"label": "label", "score": "score", **options}) as analysis:
        return guess_cluster_column(analysis.loaded)


def customers(*, share_labels=False, share_scores=False):
    """Three hundred of them, with five rows each."""
    generator = np.random.default_rng(0)
    customer = generator.permutation(1500) // 5

    def draw(is_shared):
        return generator.random(300)[customer] if is_shared else generator.random(1500)

    label = draw(share_labels) < 0.2
    channel = np.where(generator.random(1500) < 0.2 + 0.6 * label, "web", "shop")
    columns = {"id": np.arange(1500), "customer": customer, "channel": channel}
    return pd.DataFrame({**columns, "label": label.astype(int), "score": (label + 2 * draw(share_scores)) / 3})


@pytest.mark.parametrize("shared", ["share_labels", "share_scores"])
def test_ids_whose_rows_share_labels_or_errors_are_proposed(shared):
    assert guessed(customers(**{shared: True})) == "customer"


def test_ids_that_merely_repeat_are_not_nor_a_few_that_stand_out():
    frame = customers()
    frame.loc[frame.customer < 3, "label"] = 1
    assert guessed(frame) is None


def test_a_measurement_is_no_id_and_stated_clusters_need_no_guess():
    frame = customers(share_labels=True)
    assert guessed(frame.rename(columns={"customer": "account_age"})) is None
    assert guessed(frame, cluster="customer") is None
