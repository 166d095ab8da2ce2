"""Writes to the review journal, one at a time: at once or, when many cases change, in a job."""

from collections.abc import Callable
from typing import TypeVar

from misslens.core.errors import InputError
from misslens.gui.state.jobs import Jobs, Lane

Result = TypeVar("Result")

MOST_CASES_AT_ONCE = 200
"""They take about thirty milliseconds."""


def run_write(
    jobs: Jobs,
    case_count: int,
    write: Callable[[], Result],
    done: Callable[[Result], None],
    failed: Callable[[InputError | None], None],
) -> None:
    """The job cannot be cancelled, since its one transaction may be over already. It can be undone."""
    finish_writing(jobs)
    if case_count > MOST_CASES_AT_ONCE:
        # Both end by changing the review index. The pause after the write starts the corrections again.
        jobs.drop(Lane.CORRECTIONS, Lane.OTHER_WINDOW)
        jobs.start(Lane.WRITING, "", write, done, failed)
        return
    try:
        result = write()
    except InputError as error:
        failed(error)
    else:
        done(result)


def is_writing(jobs: Jobs) -> bool:
    """Meanwhile the review index may be read, but not changed."""
    return jobs.is_running(Lane.WRITING)


def finish_writing(jobs: Jobs) -> None:
    """Comes before whatever builds on the reviews, so that actions take effect in the order in which they came."""
    jobs.wait_for(Lane.WRITING)
