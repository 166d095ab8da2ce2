"""The actions on the policy's rules. Each is one step to undo, and an error changes nothing."""

from collections.abc import Collection, Iterable

from misslens.core.errors import InputError
from misslens.gui.state.changes import Reply
from misslens.gui.state.workspace import Workspace
from misslens.settings.policy_parts import FlagRule, RuleKind, all_rules

POLICY_IS_LOCKED = "The policy is locked. Unlock it to change it."


def add_rule(workspace: Workspace, kind: RuleKind, condition: str) -> None:
    """Puts the rule in force, or switches it on if it is there, and then turns to the Fix page."""

    def show_outcome(error: InputError | None) -> None:
        if error is None:
            workspace.policy_wanted.emit()
        else:
            # The remedy and the answers are for a rule that is in the policy already.
            workspace.refused.emit(InputError(error.cause))

    put_rule(workspace, FlagRule(kind, condition), reply=show_outcome)


def put_rule(workspace: Workspace, new: FlagRule, old: Collection[FlagRule] = (), reply: Reply | None = None) -> None:
    """Puts a rule in force, in the place of the old ones, and stays on the page.

    A condition makes one rule only, so a rule of the other kind with the same condition gives way too.
    """
    settings = workspace.changes.latest
    rules = [new if rule in old or rule.condition == new.condition else rule for rule in all_rules(settings)]
    switched_off = set(settings.rule_off) - {new.condition}
    _store(workspace, dict.fromkeys([*rules, new]), switched_off, reply)


def edit_rule(workspace: Workspace, old: FlagRule, new: FlagRule, reply: Reply | None = None) -> None:
    """A new condition switches the rule on, since only a rule in force is checked. A new kind alone does not."""
    settings = workspace.changes.latest
    if new.condition != old.condition:
        put_rule(workspace, new, [old], reply)
        return
    rules = dict.fromkeys(new if rule == old else rule for rule in all_rules(settings))
    _store(workspace, rules, settings.rule_off, reply)


def remove_rules(workspace: Workspace, rules: Collection[FlagRule], reply: Reply | None = None) -> None:
    settings = workspace.changes.latest
    _store(workspace, [kept for kept in all_rules(settings) if kept not in rules], settings.rule_off, reply)


def switch_rule(workspace: Workspace, rule: FlagRule, *, on: bool, reply: Reply | None = None) -> None:
    settings = workspace.changes.latest
    others = set(settings.rule_off) - {rule.condition}
    _store(workspace, all_rules(settings), others if on else {*others, rule.condition}, reply)


def _store(workspace: Workspace, rules: Iterable[FlagRule], switched_off: Collection[str], reply: Reply | None) -> None:
    listed = list(rules)
    options = {kind.value: [rule.condition for rule in listed if rule.kind is kind] for kind in RuleKind}
    options["rule_off"] = list(dict.fromkeys(rule.condition for rule in listed if rule.condition in switched_off))
    workspace.change(options, reply)
