"""Dividing the data into the validation split and the held-out split."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.formatting import format_count
from misslens.core.result_warning import ResultWarning
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.finding_spans import find_incident_spans
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.splits.held_out import (
    held_out_incidents,
    held_out_rows,
    incidents_in_scope,
    logged_for_second_file,
)
from misslens.evaluation.splits.split import IncidentMembers, Split, SplitMembers
from misslens.settings.settings import Settings


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """A dataset, and the part of it from which a split is to be built."""

    dataset: Dataset
    members: SplitMembers


@dataclass(frozen=True, eq=False)
class Division:
    """The plans of both splits."""

    validation: SplitPlan
    held_out: SplitPlan | None


def divide_data(dataset: Dataset, held_out_file: Dataset | None, settings: Settings) -> Division:
    whole = _plan_for_whole(dataset, settings)
    if held_out_file is not None:
        return _divide_by_file(whole, _plan_for_whole(held_out_file, settings))
    incidents = whole.members.incidents
    is_held_out = held_out_rows(whole.dataset, settings, None if incidents is None else incidents.spans)
    if is_held_out is None:
        return Division(whole, held_out=None)
    validation = SplitMembers(rows=~is_held_out)
    held_out = SplitMembers(rows=is_held_out)
    if incidents is not None:
        incident_is_held_out = held_out_incidents(incidents.spans, is_held_out)
        validation = replace(validation, incidents=_only(incidents, ~incident_is_held_out))
        held_out = replace(held_out, incidents=_only(incidents, incident_is_held_out))
    return Division(SplitPlan(whole.dataset, validation), SplitPlan(whole.dataset, held_out))


def _plan_for_whole(dataset: Dataset, settings: Settings) -> SplitPlan:
    if not settings.has_incidents:
        return SplitPlan(dataset, SplitMembers())
    spans = find_incident_spans(dataset, IncidentTiming.from_settings(settings).lead)
    if dataset.log is not None and not settings.label and not settings.rater:
        # Without a label column, the log labels the rows: positive inside its incidents, negative outside.
        dataset = replace(dataset, label=spans.body.covered(len(dataset)).astype(np.int8))
        spans = replace(spans, dataset=dataset)
    return SplitPlan(dataset, SplitMembers(incidents=IncidentMembers(spans, incidents_in_scope(spans))))


def _divide_by_file(main: SplitPlan, held_out: SplitPlan) -> Division:
    """Two files share one incident log, and each of its incidents belongs to one of them."""
    main_incidents = main.members.incidents
    held_out_file_incidents = held_out.members.incidents
    if main.dataset.log is None or main_incidents is None or held_out_file_incidents is None:
        return Division(main, held_out)
    is_held_out = logged_for_second_file(main_incidents.spans, held_out_file_incidents.spans)
    return Division(
        SplitPlan(main.dataset, SplitMembers(incidents=_only(main_incidents, ~is_held_out))),
        SplitPlan(held_out.dataset, SplitMembers(incidents=_only(held_out_file_incidents, is_held_out))),
    )


def _only(incidents: IncidentMembers, wanted: Mask) -> IncidentMembers:
    return IncidentMembers(incidents.spans, incidents.included & wanted)


def overlap_warnings(validation: Split, held_out: Split | None) -> tuple[ResultWarning, ...]:
    """A case that is in both splits is not unseen."""
    if held_out is None or validation.dataset.identity is None or held_out.dataset.identity is None:
        return ()
    validation_ids = np.sort(validation.dataset.identity[validation.included])
    held_out_ids = np.sort(held_out.dataset.identity[held_out.included])
    nearest = np.minimum(np.searchsorted(validation_ids, held_out_ids), len(validation_ids) - 1)
    shared = int(np.count_nonzero(validation_ids[nearest] == held_out_ids))
    if not shared:
        return ()
    rows_have = format_count(shared, "held-out row has", "held-out rows have")
    return (ResultWarning("held-out-overlap", f"{rows_have} an id that is also in the validation data."),)
