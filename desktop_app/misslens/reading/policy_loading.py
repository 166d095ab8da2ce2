"""Takes prepared data to the proposed and the current policy of some settings."""

from typing import NamedTuple

from misslens.core.errors import Choice, InputError, Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.evaluation.policies.effective import PolicyInputs, UndatedRows
from misslens.evaluation.prepared_data import Policies, PreparedData, apply_policies, with_policies_of
from misslens.evaluation.splits.under_policy import PolicyFiles
from misslens.reading.cases.several_series import COOLDOWN_OF_SEVERAL, check_rows_are_one_series
from misslens.reading.policies import PolicyReader
from misslens.reading.policy_questions import UNPIN, unfit_current_policy_question
from misslens.settings.current_policy import TIMED_PARTS, current_settings
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings


class PolicyReaders(NamedTuple):
    """One for each file whose rows a policy judges."""

    main: PolicyReader
    held_out_file: PolicyReader | None


@visits_rows
def with_policies(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PreparedData:
    """`prepared` itself if it is under these policies already. Any corrections of the labels stay."""
    if prepared.policies is None and not settings.current_with and PolicyParts.from_settings(settings).is_bare:
        return prepared
    imported = prepared.imported
    current = _current_settings(settings)
    _check_alert_rules_have_entities(imported, readers.main, settings, current)
    policies = Policies(_read_policy(imported, readers, settings), _read_current_policy(imported, readers, current))
    try:
        applied = apply_policies(imported, policies, settings)
    except UndatedRows as error:
        raise Question(error.cause, error.remedy, _ways_without_times(settings)) from None
    if applied is imported:
        return prepared
    return applied if prepared is imported else with_policies_of(applied, prepared, settings)


def _current_settings(settings: Settings) -> Settings:
    try:
        return current_settings(settings)
    except InputError as error:
        raise Question(error.cause, error.remedy, [UNPIN]) from None


def _ways_without_times(settings: Settings) -> list[Choice]:
    """The import step has no controls for a policy, and a project must still open when its data has changed."""
    if any(getattr(settings, name) for name in TIMED_PARTS):
        return [("Do without what needs times", dict.fromkeys(TIMED_PARTS))]
    return [UNPIN]


def _check_alert_rules_have_entities(
    prepared: PreparedData, reader: PolicyReader, settings: Settings, current: Settings
) -> None:
    policies = [PolicyParts.from_settings(stated) for stated in (settings, current)]
    if any(parts.cooldown for parts in policies):
        consequence = COOLDOWN_OF_SEVERAL
    elif any(parts.hold for parts in policies):
        consequence = "a quiet row of one breaks the hold of another"
    else:
        return
    dataset = prepared.validation.dataset
    check_rows_are_one_series(reader.opened.table, dataset.times, dataset.kept, settings, consequence)


def _read_policy(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PolicyFiles:
    earlier = prepared.policies or ()
    main = readers.main.read(settings, prepared.validation.dataset, [files.main for files in earlier])
    return PolicyFiles(main, _read_from_held_out_file(prepared, readers, settings))


def _read_from_held_out_file(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PolicyInputs | None:
    if readers.held_out_file is None or prepared.held_out is None:
        return None
    earlier = [files.held_out_file for files in prepared.policies or () if files.held_out_file is not None]
    return readers.held_out_file.read(settings, prepared.held_out.dataset, earlier)


def _read_current_policy(prepared: PreparedData, readers: PolicyReaders, current: Settings) -> PolicyFiles:
    """The held-out file may date from after its detector was retired, which must not stop the proposed one's test."""
    try:
        main_only = _read_policy(prepared, readers._replace(held_out_file=None), current)
    except InputError as error:
        raise _current_policy_question(error, readers.main, current) from None
    try:
        return main_only._replace(held_out_file=_read_from_held_out_file(prepared, readers, current))
    except InputError as error:
        return main_only._replace(held_out_fault=error.cause)


def _current_policy_question(error: InputError, reader: PolicyReader, current: Settings) -> Question:
    table = reader.opened.table
    taken = [name for name, in_file in table.names_in_file.items() if in_file == current.score]
    if not taken or table.has_column(current.score or ""):
        return unfit_current_policy_question(error.cause)
    cause = (
        f"The current policy is on the former {quoted(current.score or '')}, "
        f"but in {table.name} that column now stands for {quoted(taken[0])}."
    )
    remedy = "Unpin the current policy with --unset current, or name its scores' column with --renamed."
    return Question(cause, remedy, [UNPIN])
