"""Takes prepared data to the proposed and the current policy of some settings."""

from typing import NamedTuple

from misslens.core.errors import InputError, Question
from misslens.core.row_work import visits_rows
from misslens.evaluation.prepared_data import Policies, PreparedData, apply_policies
from misslens.evaluation.splits.under_policy import PolicyFiles
from misslens.reading.policies import PolicyReader
from misslens.settings.current_policy import current_settings
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings


class PolicyReaders(NamedTuple):
    """One for each file whose rows a policy judges."""

    main: PolicyReader
    held_out_file: PolicyReader | None


@visits_rows
def with_policies(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PreparedData:
    """`prepared` itself if it is under these policies already. Otherwise the result has the labels as imported."""
    if prepared.policies is None and not settings.current_with and PolicyParts.from_settings(settings).is_bare:
        return prepared
    imported = prepared.imported
    policies = Policies(_read_policy(imported, readers, settings), _read_current_policy(imported, readers, settings))
    applied = apply_policies(imported, policies, settings)
    return prepared if applied is imported else applied


def _read_policy(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PolicyFiles:
    earlier = prepared.policies or ()
    main = readers.main.read(settings, prepared.validation.dataset, [files.main for files in earlier])
    if readers.held_out_file is None or prepared.held_out is None:
        return PolicyFiles(main)
    earlier_held_out = [files.held_out_file for files in earlier if files.held_out_file is not None]
    return PolicyFiles(main, readers.held_out_file.read(settings, prepared.held_out.dataset, earlier_held_out))


def _read_current_policy(prepared: PreparedData, readers: PolicyReaders, settings: Settings) -> PolicyFiles:
    current = current_settings(settings)
    try:
        return _read_policy(prepared, readers, current)
    except InputError as error:
        unpin = ("Unpin the current policy", {"current": None})
        raise Question(f"In the current policy: {error.cause}", "Correct --current-with.", [unpin]) from None
