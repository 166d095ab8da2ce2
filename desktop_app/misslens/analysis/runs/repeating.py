"""Whether a project's run can be evaluated again from its files alone, with the run before as --against."""

from misslens.analysis.analysis import Analysis
from misslens.analysis.change.earlier_loading import plan_earlier
from misslens.settings.settings import Settings

_WORDS_OF_A_RUN = dict.fromkeys(("title", "conclusion", "label_source"))


def settings_without_project(analysis: Analysis, settings: Settings) -> Settings | None:
    """None where only the project can say how its runs are read, or which labels were corrected."""
    project = analysis.project
    if settings.corrected_labels:
        return None
    if project is None or len(project.runs) == 1:
        return settings
    if settings.incidents:
        # Each run counts only the incidents of its own time.
        return None
    earlier = analysis.earlier
    if earlier is None or settings.against:
        return settings

    before = earlier.loaded
    if before.path is None:
        # --against takes only a file.
        return None
    files = {*before.files, *earlier.now.files}
    names_tell_files_apart = len({file.name for file in files}) == len(files)
    if settings.has_held_out or not names_tell_files_apart:
        return None
    own_labels = None if before.settings.labels == settings.labels else before.settings.labels
    against = settings.changed(against=before.path, against_labels=own_labels)
    plan = plan_earlier(against, project=None)
    assert plan is not None
    is_read_alike = plan.settings.changed(**_WORDS_OF_A_RUN) == before.settings.changed(**_WORDS_OF_A_RUN)
    return against if is_read_alike else None
