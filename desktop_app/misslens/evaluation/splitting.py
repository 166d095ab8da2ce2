"""Which rows and incidents are held out."""

import numpy as np

from misslens.evaluation.arrays import Ints, Mask
from misslens.evaluation.dataset import POSITIVE, Dataset
from misslens.evaluation.episodes import Episodes
from misslens.evaluation.settings import Settings


def held_out_rows(dataset: Dataset, settings: Settings, episodes: Episodes | None) -> Mask | None:
    if dataset.held_out_from is not None and dataset.times is not None:
        return dataset.times.instant >= dataset.held_out_from
    if settings.held_out_share is None:
        return dataset.held_out
    group = _groups(dataset, episodes)
    present = np.bincount(group) > 0
    has_positive = np.bincount(group[dataset.label == POSITIVE], minlength=len(present)) > 0
    generator, held = np.random.default_rng(settings.seed), np.zeros(len(present), bool)
    for stratum in (np.flatnonzero(has_positive), np.flatnonzero(present & ~has_positive)):
        held[generator.choice(stratum, round(settings.held_out_share * len(stratum)), replace=False)] = True
    return held[group]


def _groups(dataset: Dataset, episodes: Episodes | None) -> Ints:
    """A number per row, shared by rows that must stay on one side."""
    shared = dataset.together or dataset.entity or dataset.query
    own = np.arange(len(dataset))
    if shared is not None:
        return np.where(shared.codes > 0, shared.codes, len(shared.values) + own)
    if episodes is not None:
        return np.where(episodes.owner >= 0, episodes.owner, len(episodes) + own)
    return own


def incidents_in_scope(episodes: Episodes) -> Mask:
    """An incident is filtered, not missed, when its onset is out of bounds or the filters remove all its rows."""
    dataset = episodes.dataset
    chosen = dataset.in_bounds(episodes.onset)
    if dataset.log is not None and dataset.log.kept is not None:
        chosen &= dataset.log.kept
    if dataset.matching is not None:
        chosen &= (episodes.first_row < 0) | (episodes.body.count(dataset.matching, len(episodes)) > 0)
    return chosen


def held_out_incidents(episodes: Episodes, held_rows: Mask) -> Mask:
    """By onset for a split by date; otherwise an incident goes with its first row."""
    boundary = episodes.dataset.held_out_from
    if boundary is not None:
        return episodes.onset >= boundary
    return (episodes.first_row >= 0) & held_rows[episodes.first_row]


def logged_for_second_file(main: Episodes, second: Episodes) -> Mask:
    """Which incidents of a log shared by two files are the second's: those it has rows for, or whose time it spans."""
    spanned = (second.onset >= second.clock.min()) & (second.onset <= second.clock.max())
    theirs: Mask = (main.first_row < 0) & ((second.first_row >= 0) | spanned)
    return theirs
