"""Synthetic monthly deliveries, and projects that hold them as runs."""

from contextlib import closing, contextmanager

import numpy as np
import pandas as pd

from misslens.analysis.analysis import open_analysis
from misslens.analysis.reviews import open_review_index
from misslens.analysis.runs.next_run import add_run
from misslens.cli.main import main
from misslens.evaluation.data.case_ref import CaseRef
from misslens.project.store import Project
from misslens.reading.inputs import Inputs
from misslens.reading.loading import load_data
from tests.change.scenes import saved
from tests.project.scenes import FIRST_REVIEWER

ROLES = {"label": "label", "score": "score"}


def month(number, *, first_id=1000, size=40):
    """Unless told otherwise, each month's ids start again."""
    random = np.random.default_rng(number)
    label = np.arange(size) % 2
    minutes = np.sort(random.choice(40_000, size, replace=False))
    return pd.DataFrame(
        {
            "id": [f"P{first_id + row}" for row in range(size)],
            "time": pd.Timestamp(2025, number, 1) + pd.to_timedelta(minutes, "min"),
            "amount": random.uniform(5, 900, size).round(2),
            "channel": random.choice(["web", "shop"], size),
            "score": (0.3 * label + random.uniform(0, 0.7, size)).round(4),
            "label": label,
        }
    )


def start_project(frame, folder, **options):
    """Of one run, named sept."""
    path = folder / "sept.misslens"
    with open_analysis(saved(frame, folder / "sept.csv"), ROLES | options) as analysis:
        analysis.saved_as(path)
    return path


def two_runs(folder, september, october, **options):
    path = start_project(september, folder, **({"threshold": 0.5} | options))
    add_run(path, saved(october, folder / "oct.csv"))
    return path


@contextmanager
def reviews_of(path, run):
    """Without reading the run before, as a whole analysis would."""
    project = Project(path, run)
    with closing(Inputs(project.data_path)) as inputs:
        yield open_review_index(project, load_data(inputs, project.settings))


def write_notes(path, run, rows, note):
    with reviews_of(path, run) as review_index:
        review_index.review([CaseRef.of_row(row) for row in rows], FIRST_REVIEWER, note=note)


def notes_by_row(path, run):
    """An unmatched review is under None."""
    with reviews_of(path, run) as review_index:
        return {case and case.row: review.note for review, case in review_index.all_standing()}


def command(capsys, *arguments, status=0):
    """Returns all that it printed."""
    assert main([str(argument) for argument in arguments]) == status
    return "".join(capsys.readouterr())
