"""Opening data for an analyst to work on: with its project, and ready to follow the threshold."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from misslens.analysis.analysis import Analysis
from misslens.analysis.loading import Loaded
from misslens.evaluation.cautions import cautions_of
from misslens.evaluation.refusal import Refusal
from misslens.project.atomic import replacing
from misslens.project.places import project_of, user_folder, writable_project
from misslens.project.store import SUFFIX, Project, saved_project
from misslens.reading.database import tick

if TYPE_CHECKING:
    import pandas as pd


def pasted_file(text: str) -> Path:
    """A pasted table is kept as a file, so that its reviews have data to come back to."""
    if "\n" not in text.strip():
        raise Refusal("The clipboard holds no table. Copy the rows, with their column names, and paste again.")
    content = text.encode(errors="replace")
    path = user_folder() / f"pasted-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


def _frame_project_path(frame: "pd.DataFrame") -> Path:
    import pandas as pd

    texts = frame.astype({name: str for name, kind in frame.dtypes.items() if kind == "object"})
    digest = hashlib.sha256(pd.util.hash_pandas_object(texts, index=False).to_numpy().tobytes())
    digest.update(repr(list(frame.columns)).encode())
    return user_folder() / f"dataframe-{digest.hexdigest()[:12]}{SUFFIX}"


def earlier_project(data: "Path | pd.DataFrame") -> Project | None:
    if isinstance(data, Path):
        return project_of(data)
    path = _frame_project_path(data)
    return Project(path) if path.exists() else None


def warmed(analysis: Analysis) -> Analysis:
    """Works out now what the first look at each page would otherwise wait for."""
    if analysis.loaded is None:
        return analysis
    study, evaluation = analysis.loaded.study, analysis.evaluation()
    rivalry = study.parts.rivalry
    for part in filter(None, (study.part, study.parts.held_out, *((rivalry.first, rivalry.second) if rivalry else ()))):
        for basis in filter(None, (part.rows, part.by_incident)):
            tick()
            _ = basis.areas, basis.curve, part is study.part and part.rows.calibration
    _ = evaluation.comparison and evaluation.comparison.pair.roc_auc, evaluation.periods and evaluation.periods.unusual
    _ = study.part.incidents is not None and study.part.incidents.trade, evaluation.audit, cautions_of(evaluation)
    return analysis


def reloaded(earlier: Analysis, loaded: Loaded) -> Analysis:
    """The same project under other settings. Its reviews are looked up again only if the cases changed."""
    analysis, before = replace(earlier, settings=loaded.settings, loaded=loaded), earlier.loaded
    same = before is not None and before.study.parts is loaded.study.parts and before.study.unit == loaded.study.unit
    # Read afresh, because the window goes on writing to the journal that it holds.
    return warmed(analysis if same or not earlier.project else analysis.with_project(Project(earlier.project.path)))


def with_own_project(loaded: Loaded, found: Project | None) -> Analysis:
    data, settings = loaded.inputs.data, loaded.settings
    if isinstance(data, Path):
        project = writable_project(data, settings, found)
    else:
        project = saved_project(_frame_project_path(data), None, settings)
    return warmed(Analysis(settings, loaded).with_project(project))
