"""The keywords of `evaluate` and `show`, written out for editors. A test holds them to the settings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from misslens.reading.formats.frames.arrow_tables import ArrowTable


class _HasArray(Protocol):
    """An array of any library, or a pandas DataFrame."""

    def __array__(self) -> Any: ...


File: TypeAlias = str | os.PathLike[str] | ArrowTable | _HasArray | None
Files: TypeAlias = File | Sequence[File] | Mapping[str, File]
Column: TypeAlias = str | int | Iterable[Any] | _HasArray | None
"""A name, or the values themselves."""
Columns: TypeAlias = Column | Mapping[str, Column]
Number: TypeAlias = float | str | None
Time: TypeAlias = str | date | float | None
Texts: TypeAlias = str | Iterable[str] | None
Values: TypeAlias = str | float | Iterable[str | float] | None


class Options(TypedDict, total=False):
    """One key for each setting. None restores the default."""

    # Columns
    label: Column
    score: Column
    lower_is_positive: bool | None
    id: Columns
    weight: Column
    weight_kind: Literal["frequency", "sampling"] | None
    cluster: Column

    # Labels
    positive: Values
    negative: Values
    unknown: Values
    labels: File
    labels_id: Texts
    pair_by_row: bool | None
    unlisted: Literal["unknown", "negative"] | None
    rater: Columns
    consensus: Literal["majority", "any", "all"] | None
    rest_negative: bool | None
    corrected_labels: bool | None

    # Scores
    predicted: Column
    strict: bool | None
    unscored: Literal["left-out", "unflagged"] | None
    confidence_of: Column
    plain_score: bool | None

    # Rows and time
    where: Texts
    time: Column
    from_: Time
    until: Time
    warm_up: str | timedelta | None
    mature_after: str | timedelta | None
    label_time: Column
    timezone: str | None
    day_first: bool | None
    month_first: bool | None
    time_unit: Literal["seconds", "milliseconds", "microseconds", "nanoseconds", "spreadsheet"] | None
    repeated_hour: Literal["first", "second"] | None

    # Incidents
    incident: Column
    incident_runs: bool | None
    incidents: File
    incidents_timezone: str | None
    entity: Column
    one_series: bool | None
    deadline: str | timedelta | None
    lead: str | timedelta | None
    quiet_window: str | timedelta | None
    unit: Literal["rows", "incidents"] | None

    # Retrieval
    query: Column
    qrels: File
    top: Number
    min_grade: Number
    texts: Files

    # Layout
    sheet: str | None
    separator: str | None
    encoding: str | None
    header_row: Number
    decimal: Literal["point", "comma"] | None
    missing: Values
    quotes: Literal["keep", "backslash", "ignore"] | None
    pad_rows: bool | None
    keep_negatives: Number
    renamed: Texts | Mapping[str, str]

    # Threshold
    threshold: Number
    choose: Literal["cost", "f1", "youden"] | None
    min_recall: Number
    min_precision: Number
    min_specificity: Number
    max_alerts: Number
    current: Number
    current_with: Texts

    # Costs
    cost_fp: Number
    cost_fp_column: Column
    cost_fp_rate: Number
    cost_fp_extra: Number
    cost_fp_level: Texts | Mapping[Any, float]
    cost_fn: Number
    cost_fn_column: Column
    cost_fn_rate: Number
    cost_fn_extra: Number
    cost_fn_level: Texts | Mapping[Any, float]
    capacity: Number
    overload_factor: Number
    cost_unit: str | None
    cost_rationale: str | None

    # Policy
    also_flag: Texts
    never_flag: Texts
    rule_off: Texts
    suggest_rules: bool | None
    auto_threshold: Number
    cost_review: Number
    review_capacity: str | None
    hold: str | timedelta | None
    cooldown: str | timedelta | None
    try_alert_rules: bool | None

    # Held-out data
    held_out: File
    held_out_labels: File
    split: Column
    held_out_value: Values
    held_out_from: Time
    held_out_share: Number
    keep_together: Column
    seed: Number

    # Other detectors
    compare_file: Files
    compare: Columns
    compare_direction: Texts | Mapping[str, Literal["high", "low"]]
    compare_confidence_of: Texts | Mapping[str, str]
    compare_threshold: Values | Mapping[str, float | str]
    compare_at: Literal["alerts", "recall", "cost"] | None

    # Earlier run
    against: File
    against_labels: File

    # Breakdowns
    slice: Columns
    cross: Columns
    period: Literal["day", "week", "month"] | None
    weak_slices: bool | None
    search_column: Texts
    search_also: Texts
    search_skip: Texts

    # Metrics
    metric: Texts
    counts: Iterable[float] | str | None
    prevalence: Number
    beta: Number

    # Requirements
    require: Texts

    # Provenance
    positive_means: str | None
    label_source: str | None
    labels_independent: Literal["yes", "no"] | None

    # Report
    title: str | None
    author: str | None
    conclusion: str | None
    paper: Literal["a4", "letter"] | None
    without_section: Texts
    with_section: Texts
