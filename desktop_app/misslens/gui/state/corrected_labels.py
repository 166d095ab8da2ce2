"""Keeps the evaluation in step with the reviews while the corrected labels are in use."""

from collections.abc import Callable
from dataclasses import replace

from misslens.analysis.analysis import Analysis
from misslens.analysis.corrected_labels import Relabelled, corrections_in, relabel
from misslens.gui.state.changes import Changes
from misslens.gui.state.jobs import Jobs, Lane


def follow_corrections(
    jobs: Jobs, changes: Changes, get_analysis: Callable[[], Analysis], show: Callable[[Analysis], None]
) -> None:
    """Starts a job if a label has changed. The rows, the review index and so the reviewer's place all stay."""
    analysis = get_analysis()
    loaded = analysis.loaded
    index = analysis.review_index
    if loaded is None or index is None or not analysis.settings.corrected_labels:
        return
    corrections = corrections_in(index)
    if corrections == loaded.prepared.corrections:
        jobs.drop(Lane.CORRECTIONS)
        return

    criteria = index.criteria

    def work() -> tuple[Relabelled, Analysis]:
        relabelled = relabel(loaded, corrections, criteria)
        return relabelled, replace(analysis, loaded=relabelled.loaded).with_earlier()

    def show_if_still_current(result: tuple[Relabelled, Analysis]) -> None:
        relabelled, lined_up = result
        latest = get_analysis()
        # Any other change ends in a pause of its own, which comes back here.
        if latest.loaded is loaded and not changes.pending:
            index.move_to(*relabelled)
            show(replace(latest, loaded=relabelled.loaded, earlier=lined_up.earlier))

    jobs.start(Lane.CORRECTIONS, "Applying the corrections", work, show_if_still_current)
