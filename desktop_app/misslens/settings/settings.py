"""Everything an analyst decides. The settings themselves are declared in `topics`, one entry each."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted
from misslens.settings import kinds
from misslens.settings.spec import ExclusiveGroup, Need, SettingSpec, Stage, Topic, TopicSettings, option_name, specs_of
from misslens.settings.threshold_value import FLAG_NOTHING
from misslens.settings.topics.breakdowns import BreakdownSettings
from misslens.settings.topics.columns import ColumnSettings
from misslens.settings.topics.comparison import ComparisonSettings
from misslens.settings.topics.costs import CostSettings
from misslens.settings.topics.earlier_run import EarlierRunSettings
from misslens.settings.topics.gate import GateSettings
from misslens.settings.topics.held_out import HeldOutSettings
from misslens.settings.topics.incidents import IncidentSettings
from misslens.settings.topics.labels import LabelSettings
from misslens.settings.topics.layout import LayoutSettings
from misslens.settings.topics.metrics import MetricSettings
from misslens.settings.topics.policy import PolicySettings
from misslens.settings.topics.provenance import ProvenanceSettings
from misslens.settings.topics.report import ReportSettings
from misslens.settings.topics.retrieval import RetrievalSettings
from misslens.settings.topics.rows_and_time import RowAndTimeSettings
from misslens.settings.topics.scores import ScoreSettings
from misslens.settings.topics.threshold import ThresholdSettings


@dataclass(frozen=True, kw_only=True)
class Settings(
    ColumnSettings,
    LabelSettings,
    ScoreSettings,
    RowAndTimeSettings,
    IncidentSettings,
    RetrievalSettings,
    LayoutSettings,
    ThresholdSettings,
    CostSettings,
    MetricSettings,
    BreakdownSettings,
    PolicySettings,
    HeldOutSettings,
    ComparisonSettings,
    EarlierRunSettings,
    GateSettings,
    ProvenanceSettings,
    ReportSettings,
):
    """The settings of every topic. The order of the topics here is their order in --help and in the window."""

    def changed(self, **given: Any) -> "Settings":
        """Returns the settings with these values, parsed.

        None restores a default. A value displaces those that it excludes. A setting that loses its last parent is
        cleared too, unless it is among those given.
        """
        values = {name: _spec_named(name).parse(value) for name, value in given.items()}
        values |= _defaults(_displaced_by(values))
        updated = replace(self, **values)
        if "rule_off" not in given and updated._stray_switches:
            updated = replace(updated, rule_off=updated._switches_of_rules)
        orphans = _orphans(before=self.stated(), after=updated.stated(), given=given)
        if not orphans:
            return updated
        return replace(updated, **_defaults(orphans))

    def stated(self) -> dict[str, Any]:
        """The settings that differ from their defaults, as strict JSON values that `changed` reads back."""
        stated = {}
        for name, spec in SPECS.items():
            value = getattr(self, name)
            if value != spec.default:
                stated[name] = _as_strict_json(value)
        return stated

    def key(self, stage: Stage) -> tuple[Any, ...]:
        """A value that is equal for two settings when the work up to `stage` is the same."""
        return tuple(getattr(self, name) for name, spec in SPECS.items() if spec.stage <= stage)

    def check(self) -> None:
        """Refuses a setting that lacks what it depends on."""
        stated = self.stated()
        for name in stated:
            for need in SPECS[name].needs:
                if need.is_refused and not need.is_met(stated):
                    raise _unmet_need(SPECS[name], need)
        if len(self.cross) not in (0, 2):
            raise InputError("A cross-breakdown takes exactly two columns.", "Give --cross twice.")
        if self.corrected_labels and self.has_incidents:
            raise InputError(
                "The corrected labels cannot be used with incidents, since a corrected row could split or join them.",
                "Turn off --corrected-labels. The counts after review are still shown.",
            )
        if len(self.rater) == 1:
            raise InputError("Agreement needs at least two rater columns.", "Repeat --rater, or use --label.")
        self._check_policy(stated)

    @property
    def _switches_of_rules(self) -> tuple[str, ...]:
        return tuple(condition for condition in self.rule_off if condition in (*self.also_flag, *self.never_flag))

    @property
    def _stray_switches(self) -> list[str]:
        return [condition for condition in self.rule_off if condition not in self._switches_of_rules]

    def _check_rules(self) -> None:
        if self._stray_switches:
            raise Question(
                f"No rule has the condition {quoted(self._stray_switches[0])}, so it cannot be switched off.",
                "Write it in --rule-off exactly as in --also-flag or --never-flag.",
                [("Do without it", {"rule_off": self._switches_of_rules})],
            )
        for condition in self.also_flag:
            if condition in self.never_flag:
                raise InputError(
                    f"{quoted(condition)} is both an also-flag and a never-flag rule.",
                    "Never-flag wins, so leave it out of --also-flag.",
                )

    def _check_policy(self, stated: Collection[str]) -> None:
        self._check_rules()
        policy_options = [spec.option for spec in TOPICS[PolicySettings.topic] if spec.name in stated]
        if policy_options and self.is_ranking:
            raise InputError(
                "Rules, review bands and alert rules cannot be used on a ranking for each query.",
                f"Leave out {policy_options[0]}.",
            )
        if self.capacity and (self.auto_threshold is not None or self.cost_review is not None):
            raise InputError(
                "A capacity for false alarms raises their price beyond a limit, "
                "but a reviewed false alarm costs only its review.",
                "Leave out --capacity. To limit the reviews, give --review-capacity.",
            )

    def check_for_typed_matrix(self) -> None:
        """Refuses settings that cannot be evaluated without a file, as well as all that `check` refuses."""
        if not self.counts:
            raise InputError("There is nothing to evaluate.", "Name a file or a project, or give --counts TP,FP,FN,TN.")
        unusable = [option_name(name) for name in self.stated() if not SPECS[name].works_on_typed_matrix]
        if unusable:
            raise InputError(
                f"Without a file, {' and '.join(unusable)} cannot be used. "
                "A typed matrix has no columns, scores or threshold.",
                "Name a file, or leave those options out.",
            )
        self.check()

    @property
    def has_threshold_rule(self) -> bool:
        return any(getattr(self, name) is not None for name in THRESHOLD_RULES)

    @property
    def costs_are_stated(self) -> bool:
        """Until they are, every error counts as 1, and nothing is concluded from that."""
        prices = (self.cost_fp, self.cost_fn, self.cost_fp_column, self.cost_fn_column, self.capacity, self.cost_review)
        return any(price is not None for price in prices)

    @property
    def is_ranking(self) -> bool:
        """Whether the cases are ranked within each query, where a policy can only be a threshold."""
        return bool(self.query or self.qrels)

    @property
    def has_incidents(self) -> bool:
        return any(getattr(self, name) for name in INCIDENT_SOURCES)

    @property
    def has_held_out(self) -> bool:
        return any(getattr(self, name) for name in HELD_OUT_SOURCES)


TOPICS: dict[Topic, tuple[SettingSpec, ...]] = {
    base.topic: specs_of(base) for base in Settings.__bases__ if issubclass(base, TopicSettings)
}


def _specs_by_name() -> dict[str, SettingSpec]:
    specs = {}
    for topic_specs in TOPICS.values():
        for spec in topic_specs:
            specs[spec.name] = spec
    return specs


def _names_in(group: ExclusiveGroup) -> tuple[str, ...]:
    return tuple(name for name, spec in SPECS.items() if spec.excludes is group)


SPECS = _specs_by_name()
EXCLUSIVE_GROUPS = {group: _names_in(group) for group in ExclusiveGroup}
THRESHOLD_RULES = tuple(name for name in EXCLUSIVE_GROUPS[ExclusiveGroup.THRESHOLD] if name != "threshold")
HELD_OUT_SOURCES = EXCLUSIVE_GROUPS[ExclusiveGroup.HELD_OUT_SOURCE]
INCIDENT_SOURCES = EXCLUSIVE_GROUPS[ExclusiveGroup.INCIDENT_SOURCE]
FILES = tuple(name for name, spec in SPECS.items() if spec.kind is kinds.FILE)
FILE_LISTS = tuple(name for name, spec in SPECS.items() if spec.kind is kinds.FILE_LIST)


def names_at(stage: Stage) -> tuple[str, ...]:
    return tuple(name for name, spec in SPECS.items() if spec.stage == stage)


def default_of(name: str) -> Any:
    return SPECS[name].default


def choices_of(name: str) -> tuple[str, ...]:
    return tuple(SPECS[name].kind.choices)


def _spec_named(name: str) -> SettingSpec:
    if name not in SPECS:
        raise InputError(f"There is no option {name!r}.")
    return SPECS[name]


def _unmet_need(spec: SettingSpec, need: Need) -> InputError:
    cause = f"{spec.option} needs {need.options}."
    if spec in TOPICS[PolicySettings.topic]:
        # The import step has no control by which to clear it.
        return Question(cause, "", [("Do without it", {spec.name: None})])
    return InputError(cause)


def _defaults(names: Collection[str]) -> dict[str, Any]:
    return {name: default_of(name) for name in names}


def _displaced_by(values: Mapping[str, Any]) -> list[str]:
    """The settings that these values exclude. Two values that exclude each other are refused."""
    stated = {name for name, value in values.items() if value != default_of(name)}
    displaced = []
    for group in EXCLUSIVE_GROUPS.values():
        chosen = [name for name in group if name in stated]
        if len(chosen) > 1:
            options = " and ".join(option_name(name) for name in chosen)
            raise InputError(f"{options} cannot be used together.", "Give one.")
        if chosen:
            displaced += [name for name in group if name not in chosen]
    return displaced


def _orphans(before: Collection[str], after: Collection[str], given: Collection[str]) -> set[str]:
    """The stated settings that a change leaves without a parent, and in turn those that depended on them."""
    remaining = set(after)
    while True:
        orphans = {name for name in remaining if name not in given and _lost_parent(SPECS[name], before, remaining)}
        if not orphans:
            return set(after) - remaining
        remaining -= orphans


def _lost_parent(spec: SettingSpec, before: Collection[str], after: Collection[str]) -> bool:
    return any(need.is_parent and need.is_met(before) and not need.is_met(after) for need in spec.needs)


def _as_strict_json(value: Any) -> Any:
    if value is FLAG_NOTHING:
        return FLAG_NOTHING.value
    if isinstance(value, float) and math.isinf(value):
        return repr(value)
    return value
