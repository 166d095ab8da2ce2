"""Draws an audit sample as an event for the journal, and reads such an event back against today's data."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.audit import draw_sample, plan_bands
from misslens.evaluation.labels.audit_sample import AuditedCase, AuditSample
from misslens.evaluation.labels.hidden_amount import gather_amounts
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.policy import Policy
from misslens.project.locks import policy_in, stored_policy
from misslens.project.records import CaseKey, Event
from misslens.reading.loading import LoadedData
from misslens.review.identity.keys import CaseKeys
from misslens.settings.every_row import AUDIT_DRAWS, needs_every_row
from misslens.settings.threshold_value import Threshold


@visits_rows
def draw_audit(
    split: Split, keys: CaseKeys, threshold: Threshold, *, size: int, bands: int, seed: int
) -> dict[str, Any]:
    """Samples the unflagged, unlabelled rows, and returns the detail of the event that records the draw."""
    if split.dataset.hides_cases:
        raise needs_every_row(AUDIT_DRAWS)
    if split.dataset.weight is not None:
        raise InputError("An audit samples single cases, and these rows are weighted.", "Open them without --weight.")
    rows = split.unflagged_unlabelled_rows(split.row_sweep.cutoff(threshold))
    sample = draw_sample(split.direction.oriented(split.dataset.score[rows]), size, bands, seed)
    sampled_keys = keys.for_filing([CaseRef.of_row(rows[place]) for place, _band in sample])
    return stored_policy(Policy(split.detector, threshold, split.parts)) | {
        "seed": seed,
        "populations": [population for population, _size in plan_bands(len(rows), size, bands)],
        "cases": [[key.scheme, key.text, band] for key, (_place, band) in zip(sampled_keys, sample, strict=True)],
    }


def audited_keys(audits: Iterable[Event]) -> list[CaseKey]:
    """The keys of the cases that these audits drew, in the order drawn."""
    keys = []
    for audit in audits:
        for scheme, text, _band in audit.detail["cases"]:
            keys.append(CaseKey(scheme, text))
    return keys


def read_audit_sample(audit: Event, loaded: LoadedData, keys: CaseKeys) -> AuditSample | None:
    """None if it was drawn from other cases, on another score or under other rules than the validation split's."""
    split = loaded.prepared.imported.validation
    policy = policy_in(audit.detail, loaded.todays_names)
    if policy.detector != split.detector or not policy.parts.flags_like(split.parts):
        return None
    if split.dataset.weight is not None:
        return None
    populations = tuple(audit.detail["populations"])
    cutoff = split.row_sweep.cutoff(policy.threshold)
    if split.count_unflagged_unlabelled(cutoff) != sum(populations):
        return None
    cases = keys.find_cases(audited_keys([audit]))
    bands = [band for _scheme, _text, band in audit.detail["cases"]]
    amounts = gather_amounts(split, cutoff, populations, np.array([-1 if case is None else case.row for case in cases]))
    audited = tuple(map(AuditedCase, cases, bands))
    return AuditSample(policy.threshold, audit.detail["seed"], populations, audited, amounts)
