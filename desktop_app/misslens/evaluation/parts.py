"""All the sorting that a dataset needs, done once: it outlives changes of threshold, flat cost and breakdown."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from misslens.evaluation.agreement import CONSENSUS_RULES, Agreement, agreement, consensus
from misslens.evaluation.arrays import Mask, pick
from misslens.evaluation.breakdown import Breakdown
from misslens.evaluation.cases import Cases
from misslens.evaluation.comparison import Pair
from misslens.evaluation.dataset import POSITIVE, UNKNOWN, Caution, Dataset
from misslens.evaluation.episodes import Episodes, find_episodes
from misslens.evaluation.numerals import counted, read_duration
from misslens.evaluation.part import Part, direction_of, part_of
from misslens.evaluation.refusal import Refusal
from misslens.evaluation.retrieval import Queries, Run, as_run
from misslens.evaluation.settings import Settings
from misslens.evaluation.splitting import (
    held_out_incidents,
    held_out_rows,
    incidents_in_scope,
    logged_for_second_file,
)
from misslens.evaluation.sweep import Sweep


@dataclass(frozen=True, eq=False)
class Rivalry:
    """Both detectors, on the cases that both scored."""

    first: Part
    second: Part
    pairs: dict[str, Pair]
    """By unit."""


@dataclass(frozen=True, eq=False)
class Parts:
    validation: Part
    held_out: Part | None
    rivalry: Rivalry | None
    agreement: Agreement | None
    by_rater: dict[str, Sweep]
    """The same scores under each rater's labels and under each consensus rule."""
    queries: Queries | None
    cautions: tuple[Caution, ...]


def _with_episodes(dataset: Dataset, settings: Settings) -> tuple[Dataset, Episodes | None]:
    """Without a label column, a log labels the rows: positive inside its incidents, negative outside."""
    if not settings.has_incidents:
        return dataset, None
    episodes = find_episodes(dataset, read_duration(settings.lead or "0") or 0)
    if dataset.log is not None and not settings.label and not settings.rater:
        dataset = replace(dataset, label=episodes.body.covered(len(dataset)).astype(np.int8))
    return dataset, replace(episodes, dataset=dataset)


def _ranked(dataset: Dataset, settings: Settings) -> tuple[Dataset, Run | None]:
    if dataset.query is None:
        return dataset, None
    ranked = partial(as_run, query=dataset.query, lower=settings.lower_is_positive, by_rank=settings.top is not None)
    if dataset.rival is not None and settings.top is not None:
        dataset = replace(dataset, rival=ranked(replace(dataset, score=dataset.rival))[0].score)
    return ranked(dataset)


def parts_of(dataset: Dataset, second_file: Dataset | None, settings: Settings) -> Parts:
    dataset, run = _ranked(dataset, settings)
    dataset, episodes = _with_episodes(dataset, settings)
    chosen = None if episodes is None else incidents_in_scope(episodes)
    member, held_out = None, None
    if second_file is not None:
        second_file, others = _with_episodes(_ranked(second_file, settings)[0], settings)
        theirs = None if others is None else incidents_in_scope(others)
        if dataset.log and episodes is not None and others is not None and chosen is not None and theirs is not None:
            moved = logged_for_second_file(episodes, others)
            chosen, theirs = chosen & ~moved, theirs & moved
        held_out = part_of(second_file, settings, None, others, theirs)
    elif (held := held_out_rows(dataset, settings, episodes)) is not None:
        member, theirs = ~held, None
        if episodes is not None and chosen is not None:
            moved = held_out_incidents(episodes, held)
            chosen, theirs = chosen & ~moved, chosen & moved
        held_out = part_of(dataset, settings, held, episodes, theirs)
    validation = part_of(dataset, settings, member, episodes, chosen)
    _refuse_empty(validation, held_out, settings)

    ratings = None if dataset.ratings is None else dataset.ratings[:, validation.keep]
    repeats = None if ratings is None or validation.rows.sweep.no_intervals else pick(dataset.weight, validation.keep)
    return Parts(
        validation,
        held_out,
        _rivalry(validation, settings, member, episodes, chosen),
        None if ratings is None else agreement(settings.rater, ratings, repeats),
        _by_rater(validation, settings),
        _queries(validation, run),
        dataset.cautions + _overlap(validation, held_out),
    )


def _refuse_empty(validation: Part, held_out: Part | None, settings: Settings) -> None:
    if held_out is not None:
        for name, part in (("held-out", held_out), ("validation", validation)):
            if not part.account.evaluated:
                raise Refusal(
                    f"The {name} part is empty: it has no labelled, scored row.",
                    "Change --held-out, --held-out-value, --held-out-from or --held-out-share.",
                )
    account = validation.account
    if account.filtered == account.read:
        raise Refusal("No row passes the row filters and time boundaries.", "Loosen --where, --from or --until.")
    if not account.evaluated and settings.score:
        raise Refusal(
            f"No row has both a label and a score: {account.unlabelled:,} lack a label and {account.unscored:,} "
            "a score.",
            "Check --label and --score, and --id if labels are joined.",
        )


def _overlap(validation: Part, held_out: Part | None) -> tuple[Caution, ...]:
    if held_out is None or validation.dataset.identity is None or held_out.dataset.identity is None:
        return ()
    ours = np.sort(validation.dataset.identity[validation.keep])
    theirs = np.sort(held_out.dataset.identity[held_out.keep])
    shared = int(np.count_nonzero(ours[np.minimum(np.searchsorted(ours, theirs), len(ours) - 1)] == theirs))
    text = f"{counted(shared, 'held-out row has', 'held-out rows have')} an id that is also in the validation data."
    return (Caution("held-out-overlap", text),) if shared else ()


def _rivalry(
    first: Part, settings: Settings, member: Mask | None, episodes: Episodes | None, chosen: Mask | None
) -> Rivalry | None:
    dataset = first.dataset
    if dataset.rival is None:
        return None
    if (np.isnan(dataset.score) != np.isnan(dataset.rival)).any():
        both = ~np.isnan(dataset.score) & ~np.isnan(dataset.rival)
        member = both if member is None else member & both
        first = part_of(dataset, settings, member, episodes, chosen)
    if not first.account.evaluated:
        raise Refusal("The two detectors have no labelled case in common.", "Check --compare and --id.")
    second = part_of(replace(dataset, score=dataset.rival), settings, member, episodes, chosen)
    pairs = {unit: Pair(first.basis(unit).sweep, second.basis(unit).sweep) for unit in ("rows", "incidents")}
    return Rivalry(first, second, pairs)


def _by_rater(part: Part, settings: Settings) -> dict[str, Sweep]:
    dataset, direction = part.dataset, direction_of(settings)
    if dataset.ratings is None or not settings.score:
        return {}
    labels = dict(zip(settings.rater, dataset.ratings, strict=True))
    labels |= {f"Consensus: {rule}": consensus(dataset.ratings, rule) for rule in CONSENSUS_RULES}
    score = direction.turned(dataset.score)
    usable = part.keep if part.counts_unscored else part.keep & ~np.isnan(score)
    return {
        name: Sweep(
            Cases(score, label == POSITIVE, dataset.weight).subset(usable & (label != UNKNOWN)),
            direction,
            part.rows.sweep.no_intervals,
        )
        for name, label in labels.items()
    }


def _queries(part: Part, run: Run | None) -> Queries | None:
    dataset = part.dataset
    if run is None or dataset.query is None:
        return None
    breakdown = Breakdown(part.rows.sweep.cases, dataset.query)
    retrieved = part.evaluated & ~np.isnan(dataset.score)
    lost = dataset.query.codes[part.evaluated & ~retrieved & (dataset.label == POSITIVE)]
    return Queries(
        breakdown,
        run.average_precision[breakdown.present],
        np.bincount(lost, minlength=len(dataset.query.values))[breakdown.present],
        int(np.count_nonzero(run.unjudged & retrieved)) / max(1, int(np.count_nonzero(retrieved))),
    )
