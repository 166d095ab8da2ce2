"""The report's last section: what was counted, the limits, and where it all came from."""

import numpy as np

from misslens import __version__
from misslens.analysis.command import connect_arguments, option_arguments, table_arguments, without_folders
from misslens.analysis.runs.repeating import settings_without_project
from misslens.analysis.shell_quoting import shell_command
from misslens.core.formatting import format_amount, format_time, quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.by_day import by_day
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.split import Split
from misslens.reading.loading import LoadedData
from misslens.reading.warehouse.databases import DatabaseSource
from misslens.reading.warehouse.source import WarehouseSource
from misslens.reports.content.document import Block, Facts, Text, TextStyle, build_blocks
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words import wording
from misslens.reports.content.words.clusters import describe_clusters
from misslens.settings.settings import FILE_LISTS, FILES, Settings

_PRESENTATION_SETTINGS = (
    "title",
    "author",
    "conclusion",
    "cost_rationale",
    "positive_means",
    "label_source",
    "paper",
    "without_section",
    "with_section",
)
"""These change no figure, so the command that repeats the evaluation leaves them out."""
_INDEPENDENCE_PHRASES = {"yes": "independent of the detector", "no": "dependent on the detector", None: None}
_LIMITS_OF_INTERVALS = (
    "Intervals are at 95%. They cover the chance in which cases were seen, and assume that {units} are independent, "
    "that the labels are right, and that new data will be like this data. Those of counts and costs are of the "
    "average over workloads like this one, so an end can exceed this one's total."
)


def definition_blocks(report: ReportData) -> list[Block]:
    """What a positive is, which columns were read, and what became of any held-out rows. Page one has the others."""
    evaluation = report.evaluation
    settings = evaluation.settings
    loaded = report.analysis.loaded
    facts: dict[str, str | None] = {
        "A positive is": settings.positive_means,
        "Labels come from": settings.label_source,
        "Labels are": _INDEPENDENCE_PHRASES[settings.labels_independent],
        "Why these costs": settings.cost_rationale,
    }
    if not isinstance(evaluation, DataEvaluation) or loaded is None:
        return build_blocks(Facts(facts))

    splits = _splits_by_title(evaluation)
    facts["Label"] = _describe_label(settings, loaded)
    facts["Score"] = quoted(settings.score) if settings.score else None
    facts["Renamed"] = _describe_renames(loaded)
    facts["Rows kept"] = "; ".join(wording.filters_in_force(settings))
    facts["Related rows"] = describe_clusters(evaluation.split)
    facts["Second file"] = loaded.opened.joined.summary if loaded.opened.joined else None
    for title, split in splits.items():
        fact_name = "Period" if len(splits) == 1 else f"{title} period"
        facts[fact_name] = _describe_time_span(split)
    return build_blocks(Facts(facts), _row_counts_table(splits) if len(splits) > 1 else None)


def _unstated_sentence(settings: Settings) -> str:
    answers = {
        "what a positive is": settings.positive_means,
        "where the labels come from": settings.label_source,
        "whether they are independent of the detector": settings.labels_independent,
        "what errors cost": settings.costs_are_stated,
    }
    unstated = "; ".join(question for question, answer in answers.items() if not answer)
    return f"Not stated: {unstated}." if unstated else ""


def _splits_by_title(evaluation: DataEvaluation) -> dict[str, Split]:
    held_out = evaluation.prepared.held_out
    if held_out is None:
        return {"Rows": evaluation.split}
    return {"Validation": evaluation.split, "Held-out": held_out}


def _describe_label(settings: Settings, loaded: LoadedData) -> str:
    if settings.rater:
        columns = quoted_list(settings.rater)
    elif settings.label:
        columns = quoted(settings.label)
    else:
        return "inside an incident or not"
    positive_values = quoted_list(value.text for value in loaded.labelling.values if value.meaning == POSITIVE)
    if not positive_values:
        return f"{columns}; no row is positive"
    return f"{columns}; positive when {positive_values}"


def _describe_renames(loaded: LoadedData) -> str:
    names_in_file = loaded.table.names_in_file
    return "; ".join(f"{quoted(in_file)} is read as {quoted(name)}" for name, in_file in names_in_file.items())


@visits_rows
def _describe_time_span(split: Split) -> str | None:
    dataset, included = by_day(split.dataset, split.included)
    times = dataset.times
    if times is None:
        return None
    has_time = included & (times.wall != NO_TIME)
    if not has_time.any():
        return None
    first = times.wall.min(where=has_time, initial=np.iinfo(np.int64).max)
    last = times.wall.max(where=has_time, initial=NO_TIME)
    ends = [format_time(int(first)), format_time(int(last))]
    if split.dataset.hides_cases:
        # The rows were counted by the day.
        ends = [end.partition(" ")[0] for end in ends]
    return f"{' to '.join(ends)} ({times.zone or 'as written'})"


def _row_counts_table(splits: dict[str, Split]) -> TableSpec:
    rows = []
    for title, split in splits.items():
        counts = split.row_counts
        figures = (counts.read, counts.evaluated, counts.unlabelled, counts.unscored, counts.filtered)
        rows.append([title, *map(format_amount, figures)])
    return TableSpec.from_rows(["", "Read", "Evaluated", "Unlabelled", "Without a score", "Filtered out"], rows)


def provenance_blocks(report: ReportData, omitted_sections: list[str]) -> list[Block]:
    """The limits of the report, and all that it takes to make it again."""
    has_clusters = isinstance(report.evaluation, DataEvaluation) and report.evaluation.split.clusters is not None
    left_out = []
    if omitted_sections:
        left_out.append(f"Sections left out by the author: {'; '.join(omitted_sections)}.")
    if isinstance(report.evaluation, ScoredEvaluation) and not report.with_cases:
        left_out.append("Example cases are left out, since they may be confidential.")
    origin = f"Made with MissLens {__version__} and seed {report.evaluation.settings.seed}."
    source = None if report.analysis.loaded is None else report.analysis.loaded.source
    if isinstance(source, WarehouseSource):
        origin += f" The table was read from {source.engine.name}, and has no fingerprint: it may have changed since."
    if report.reviews or _has_cause_rules(report):
        origin += " Figures that rest on reviews or causes need the project as well as these files."
    if source is None or report.loaded.path is not None or isinstance(source, DatabaseSource):
        origin += " The command below gives the same figures."
    else:
        origin += " The data came from Python, and is in no file. The command below has the settings."
    hashes = [Text(f"SHA-256 of {name}: {digest}", TextStyle.CODE) for name, digest in report.hashes]
    return build_blocks(
        _LIMITS_OF_INTERVALS.format(units="clusters" if has_clusters else "cases"),
        _unstated_sentence(report.evaluation.settings),
        wording.join_sentences(*left_out, origin),
        *hashes,
        Text(_repeating_command(report), TextStyle.CODE),
    )


def _has_cause_rules(report: ReportData) -> bool:
    reviewed = report.evaluation.reviewed if isinstance(report.evaluation, ScoredEvaluation) else None
    return reviewed is not None and bool(reviewed.case_causes.rules)


def _repeating_command(report: ReportData) -> str:
    """It names the files where they suffice, since the project goes on changing."""
    project = report.analysis.project
    loaded = report.analysis.loaded
    data = [] if loaded is None else [report.name]
    if loaded is not None and isinstance(loaded.source, DatabaseSource):
        data = table_arguments(loaded.source.place)
    left_out = list(_PRESENTATION_SETTINGS)
    settings = settings_without_project(report.analysis, report.evaluation.settings)
    if settings is None:
        assert project is not None
        settings = report.evaluation.settings
        data = [project.path.name, f"--run={project.run.name}", *connect_arguments(project.login)]
        # The project knows their folders.
        left_out += [
            name for name in (*FILES, *FILE_LISTS) if getattr(settings, name) == getattr(project.settings, name)
        ]
    return shell_command(["evaluate", *data, *option_arguments(without_folders(settings), but=left_out)])
