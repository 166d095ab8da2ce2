"""Keeps the trials of holds and cool-downs in step with the evaluation."""

from collections.abc import Callable
from functools import partial

from misslens.analysis.backtest.alert_rules import alert_rule_choices
from misslens.core.errors import InputError
from misslens.evaluation.backtest.alert_rules import AlertRuleChoices, AlertRuleTrial
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.gui.state.counting import replay_if_quick
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace

_REPLAYS_IN_TABLE = 6
"""The table takes about as long as so many replays of the pages."""

Trials = tuple[AlertRuleTrial, ...]


class AlertRuleTrials:
    """On small data they follow a drag. On large data a job works them out once it has paused."""

    def __init__(self, workspace: Workspace, on_ended: Callable[[], None]) -> None:
        self.choices: AlertRuleChoices | None = None
        self.error: InputError | None = None
        """Why there will be no choices."""
        self._workspace = workspace
        self._on_ended = on_ended
        self._choices_key: object = None
        self._trials: Trials | None = None
        self._trials_key: object = None
        self._key_being_tried: object = None

    def at(self, point: OperatingPoint) -> Trials | None:
        """None while they are not known for this very point."""
        self._follow_choices(point)
        if self.choices is None:
            return None
        key = self._key_of(point)
        if key != self._trials_key:
            trials = replay_if_quick(partial(self.choices.try_at, point), [point], times=_REPLAYS_IN_TABLE)
            if trials is None:
                return None
            self._trials = trials
            self._trials_key = key
        return self._trials

    def start(self, point: OperatingPoint) -> None:
        """Starts the job that `at` lacks, if it does lack one."""
        if self.at(point) is not None or self.choices is None:
            return
        key = self._key_of(point)
        jobs = self._workspace.jobs
        if key == self._key_being_tried and jobs.is_running(Lane.ALERT_RULES):
            return
        self._key_being_tried = key

        def keep(trials: Trials) -> None:
            self._trials = trials
            self._trials_key = key
            self._on_ended()

        jobs.start(Lane.ALERT_RULES, "", partial(self.choices.try_at, point), keep)

    def forget(self) -> None:
        """Lets go of the data."""
        self._workspace.jobs.drop(Lane.ALERT_RULES)
        self.choices = None
        self.error = None
        self._choices_key = None
        self._trials = None
        self._trials_key = None
        self._key_being_tried = None

    def _key_of(self, point: OperatingPoint) -> object:
        """Putting one of the table's own pairs in force changes none of its figures."""
        assert self.choices is not None
        return self.choices.pairs(point.split), repr(point.cutoff)

    def _follow_choices(self, point: OperatingPoint) -> None:
        key = AlertRuleChoices.key(point.split)
        loaded = self._workspace.loaded
        if key == self._choices_key or loaded is None:
            return
        self.forget()
        self._choices_key = key
        work = partial(alert_rule_choices, loaded)
        self._workspace.jobs.start(Lane.ALERT_RULES, "", work, self._keep_choices, self._keep_error)

    def _keep_choices(self, choices: AlertRuleChoices) -> None:
        self.choices = choices
        self._on_ended()

    def _keep_error(self, error: InputError | None) -> None:
        self.error = error or InputError("The holds and cool-downs could not be tried.")
        self._on_ended()
