"""The window's writes to the review journal, and what it takes in from other windows."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.gui.state.history import ReviewStep
from misslens.gui.state.jobs import Jobs, Lane
from misslens.gui.state.preferences import Preferences
from misslens.review.index import ReviewIndex

Result = TypeVar("Result")
Write = Callable[[ReviewIndex, str], list[str]]
"""Is given the review index and the reviewer's name, and returns the uids to undo."""

MOST_CASES_AT_ONCE = 200
"""They take about thirty milliseconds."""


class JournalKeeper:
    """Writes one action at a time: at once or, when many cases change, in a job."""

    def __init__(
        self,
        jobs: Jobs,
        preferences: Preferences,
        get_index: Callable[[], ReviewIndex | None],
        show: Callable[[ReviewStep | None], None],
        refuse: Callable[[InputError], None],
    ) -> None:
        """`show` is called when the reviews have changed, with the step to undo if there is one."""
        self._jobs = jobs
        self._preferences = preferences
        self._get_index = get_index
        self._show = show
        self._refuse = refuse
        self.last_error: InputError | None = None
        """Why a write failed."""

    @property
    def is_writing(self) -> bool:
        """Meanwhile the review index may be read, but not changed."""
        return self._jobs.is_running(Lane.WRITING)

    def finish_writing(self) -> None:
        """Comes before whatever builds on the reviews, so that actions take effect in the order in which they came."""
        self._jobs.wait_for(Lane.WRITING)

    def write(self, action: Write, case: CaseRef | None = None) -> bool:
        """Shows the result once it is on disk, and says whether it is. Undoing it goes back to `case`."""
        outcomes: list[bool] = []
        self.write_to_cases(1, action, outcomes.append, case)
        return outcomes[0]

    def write_to_cases(
        self, case_count: int, action: Write, ended: Callable[[bool], None], case: CaseRef | None = None
    ) -> None:
        """As `write`, in a job if it may change many cases. `ended` is told whether it succeeded."""
        review_index = self._get_index()
        if review_index is None:
            ended(False)
            return

        def show(uids: list[str]) -> None:
            step = ReviewStep(uids, case, case_count=max(case_count, len(uids)))
            self._show(step if uids else None)
            ended(True)

        def fail(error: InputError | None) -> None:
            self._report(error)
            ended(False)

        self._run(case_count, partial(action, review_index, self._preferences.reviewer), show, fail)

    def retract(self, step: ReviewStep, done: Callable[[], None], *, redo: bool) -> None:
        review_index = self._get_index()
        if review_index is not None:
            retract = partial(review_index.retract, self._preferences.reviewer, step.uids, redo=redo)
            self._run(step.case_count, retract, lambda _: done(), self._report)

    def _run(
        self,
        case_count: int,
        write: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[InputError | None], None],
    ) -> None:
        """The job cannot be cancelled, since its one transaction may be over already. It can be undone."""
        self.finish_writing()
        if case_count > MOST_CASES_AT_ONCE:
            # Both end by changing the review index. The pause after the write starts the corrections again.
            self._jobs.drop(Lane.CORRECTIONS, Lane.OTHER_WINDOW)
            self._jobs.start(Lane.WRITING, "", write, done, failed)
            return
        try:
            result = write()
        except InputError as error:
            failed(error)
        else:
            done(result)

    def _report(self, error: InputError | None) -> None:
        if error is not None:
            self.last_error = error
            self._refuse(error)

    def refresh(self) -> None:
        """Takes in what another window has written to the same project."""
        review_index = self._get_index()
        if review_index is None or self.is_writing:
            return
        try:
            review_index.project.refresh()
        except InputError as error:
            self._refuse(error)
            return
        new_keys = review_index.untaken
        if new_keys is not None:
            look_up_cases = partial(review_index.look_up, new_keys)
            self._jobs.start(Lane.OTHER_WINDOW, "", look_up_cases, lambda _: self._show_new_reviews())

    def _show_new_reviews(self) -> None:
        review_index = self._get_index()
        if review_index is None:
            return
        try:
            review_index.refresh()
        except InputError as error:
            self._refuse(error)
        else:
            self._show(None)
