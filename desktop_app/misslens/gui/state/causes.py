"""Making, renaming and deleting causes in the window, and giving them conditions. Each is one step to undo."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.evaluation.labels.cause_rules import CauseRule, Criterion
from misslens.gui.state.changes import Reply
from misslens.gui.state.history import ReviewStep
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.errors.causes import tagged_sentence
from misslens.review.cause_names import cause_spelled_like, name_after, unused_name
from misslens.review.index import ReviewIndex
from misslens.review.search import check_is_no_misspelt_condition, search_as_condition
from misslens.settings.conditions import parse_condition
from misslens.settings.conditions.tree import required_parts

Result = TypeVar("Result")


class _Proposal(NamedTuple):
    """A cause that is about to be made from a search or a pattern."""

    name: str
    criterion: Criterion


def cause_names(workspace: Workspace) -> list[str]:
    """In the order of their number keys."""
    review_index = workspace.analysis.review_index
    return [] if review_index is None else review_index.journal.causes()


def criteria_of(workspace: Workspace, cause: str) -> list[Criterion]:
    review_index = workspace.analysis.review_index
    return [] if review_index is None else review_index.criteria_of(cause)


def make_cause(workspace: Workspace, name: str) -> None:
    existing = cause_spelled_like(name, cause_names(workspace))
    if existing is None:
        _write(workspace, "the new cause", lambda index, reviewer: index.make_cause(reviewer, name))
    else:
        workspace.announced.emit(f"There is a cause {quoted(existing)} already.")


def rename_cause(workspace: Workspace, old_name: str, new_name: str) -> None:
    """Another cause's name, in any case, merges the two."""
    other_cause = cause_spelled_like(new_name, [cause for cause in cause_names(workspace) if cause != old_name])
    name = other_cause or new_name.strip()
    if name == old_name:
        return
    description = "the merge of two causes" if other_cause else "the renaming"
    done = "Merged {} into {}." if other_cause else "Renamed {} to {}."
    message = done.format(quoted(old_name), quoted(name))
    _write_to_all(workspace, description, lambda index, reviewer: index.rename_cause(reviewer, old_name, name), message)


def delete_cause(workspace: Workspace, name: str) -> None:
    message = f"Deleted {quoted(name)} and took it off its cases. Undo brings it back."
    _write_to_all(workspace, "deleting the cause", lambda index, reviewer: index.delete_cause(reviewer, name), message)


def make_cause_from(workspace: Workspace, condition: str, cell: str) -> None:
    """Makes a cause that keeps this condition, or finds these words, among the misses ("fn") or false alarms ("fp")."""

    def report(error: InputError | None) -> None:
        if error is not None:
            workspace.refused.emit(error)

    _match_in_job(workspace, partial(_propose, condition, cell), partial(_make_proposed, workspace), report)


def _propose(search: str, cell: str, review_index: ReviewIndex) -> _Proposal:
    loaded = review_index.loaded
    condition = search_as_condition(search, loaded)
    if condition is None:
        check_is_no_misspelt_condition(search, loaded.columns)
        raise InputError(f"No row holds {quoted(search)}, so a cause cannot keep it as its condition.")
    criterion = Criterion(cell, condition)
    review_index.matcher.check([criterion])
    return _Proposal(name_after(loaded.condition_reader().parse(condition)), criterion)


def _make_proposed(workspace: Workspace, proposal: _Proposal) -> None:
    criterion = proposal.criterion
    assert workspace.analysis.review_index is not None
    rules = _rules_with(criterion.condition, workspace.analysis.review_index)
    for rule in rules:
        if rule.criterion.cell == criterion.cell:
            workspace.announced.emit(f"The cause {quoted(rule.cause)} has this condition already.")
            return
    # A cause with this condition for the other side is the same cause.
    name = rules[0].cause if rules else unused_name(proposal.name, cause_names(workspace))
    if _write_criteria(workspace, name, [*criteria_of(workspace, name), criterion], "the new cause"):
        done = "Extended" if rules else "Made"
        tagged = tagged_sentence(workspace.evaluation, name, criterion.cell)
        workspace.announced.emit(f"{done} the cause {quoted(name)}. {tagged}")


def _rules_with(condition: str, review_index: ReviewIndex) -> list[CauseRule]:
    """The rules that have this condition, whatever the order of its parts."""

    def parts_of(text: str) -> object:
        try:
            return set(required_parts(parse_condition(text, review_index.loaded.columns)))
        except InputError:
            return text

    rules = review_index.reviewed.case_causes.rules
    return [rule for rule in rules if parts_of(rule.criterion.condition) == parts_of(condition)]


def set_conditions(workspace: Workspace, cause: str, criteria: Sequence[Criterion], reply: Reply) -> None:
    """Replaces the cause's conditions. `reply` is told of a mistake in one, or None once there is no more to do."""

    def save(_: None) -> None:
        if set(criteria) != set(criteria_of(workspace, cause)):
            _write_criteria(workspace, cause, criteria, "the change of condition")
        reply(None)

    _match_in_job(workspace, lambda review_index: review_index.matcher.check(criteria), save, reply)


def _write_criteria(workspace: Workspace, cause: str, criteria: Sequence[Criterion], description: str) -> bool:
    return _write(workspace, description, lambda index, reviewer: index.set_conditions(reviewer, cause, criteria))


def _write(workspace: Workspace, description: str, action: Callable[[ReviewIndex, str], list[str]]) -> bool:
    """As `JournalKeeper.write`, for an action that always writes. The description follows "Undo" in the menus."""
    if not workspace.journal.write(action):
        return False
    _describe_last_step(workspace, description)
    return True


def _write_to_all(
    workspace: Workspace, description: str, action: Callable[[ReviewIndex, str], list[str]], message: str
) -> None:
    """As `_write`, for an action after which every reviewed case is summed up again. The message tells of success."""

    def announce(is_saved: bool) -> None:
        if is_saved:
            _describe_last_step(workspace, description)
            workspace.announced.emit(message)

    review_index = workspace.analysis.review_index
    if review_index is not None:
        workspace.journal.write_to_cases(len(review_index.journal.by_key), action, announce)


def _describe_last_step(workspace: Workspace, description: str) -> None:
    step = workspace.history.upcoming(redo=False)
    assert isinstance(step, ReviewStep)
    step.description = description


def _match_in_job(
    workspace: Workspace, work: Callable[[ReviewIndex], Result], done: Callable[[Result], None], failed: Reply
) -> None:
    review_index = workspace.analysis.review_index
    if review_index is None:
        failed(InputError("A cause needs cases, and a project to keep it in."))
        return
    if workspace.jobs.is_running(Lane.CAUSE_RULES):
        # Starting another job would drop the first without a word.
        failed(InputError("The last cause is still being matched. Try again in a moment."))
        return

    def finish(result: Result) -> None:
        if workspace.analysis.review_index is review_index:
            done(result)
        else:
            _match_in_job(workspace, work, done, failed)

    workspace.jobs.start(Lane.CAUSE_RULES, "Matching the condition", partial(work, review_index), finish, failed)
