"""What is said of the patterns behind the errors, in the window and in the report."""

from misslens.analysis.explaining.weak_slices import TAKEN_OUT
from misslens.core.formatting import format_count, format_p_value, quoted, quoted_list
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.weak_slice_results import WeakSlice, WeakSliceSearch
from misslens.reports.content.document import Block, build_blocks, heading, note
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.wording import join_sentences, threshold_text
from misslens.settings.settings import Settings

PATTERN_TITLES = {"fn": "What the misses share", "fp": "What the false alarms share"}
NO_COLUMNS = "No column describes the cases."
_NOTHING_FOUND = {
    "fn": "No pattern in the misses stands out from chance.",
    "fp": "No pattern in the false alarms stands out from chance.",
}
_TOO_FEW = {
    "fn": "A pattern needs at least five misses, and some caught cases to set them against.",
    "fp": "A pattern needs at least five false alarms, and some unflagged negatives to set them against.",
}
_ONLY_COUNTED = "A search needs every negative, and some were only counted. Break the result down by a column instead."
_MOST_NAMES_IN_BRIEF = 3
_MOST_NAMES_IN_REPORT = 30


def nothing_found(search: WeakSliceSearch, cell: str) -> str:
    if not search.columns:
        return NO_COLUMNS
    if cell in search.only_counted:
        return _ONLY_COUNTED
    if cell in search.untested:
        return _TOO_FEW[cell]
    return _NOTHING_FOUND[cell]


def figures_with_cost(finding: WeakSlice, settings: Settings) -> str:
    """Such as "61 of 65 missed, against 31.0% elsewhere · 18,400 USD"."""
    if not settings.costs_are_stated:
        return finding.figures
    cost = cost_text(finding.cost, settings)
    if not settings.cost_unit:
        cost = f"cost {cost}"
    return finding.figures + f" · {cost}".replace(" ", "\N{NO-BREAK SPACE}")


def left_out_in_brief(search: WeakSliceSearch, settings: Settings) -> str:
    """Only what the analyst might want back: nobody expects the label or an id to be searched."""
    if settings.search_column:
        return f"Searched only {_a_few(search.columns)}."
    taken_out = tuple(name for name, reason in search.left_out.items() if reason == TAKEN_OUT)
    groups = {
        "Left out as detectors' output": search.from_detectors,
        "Left out as following from the label": search.from_label,
        "Taken out": taken_out,
    }
    sentences = [f"{why}: {_a_few(names)}." for why, names in groups.items() if names]
    if sentences or not search.columns:
        return " ".join(sentences)
    return f"Searched {format_count(len(search.columns), 'column')}."


def _a_few(names: tuple[str, ...]) -> str:
    return quoted_list(names, _MOST_NAMES_IN_BRIEF) or "no column"


def pattern_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    search = evaluation.search
    if search is None:
        return []
    if not search.columns:
        return build_blocks(join_sentences(NO_COLUMNS, _left_out_in_full(search)))
    blocks: list[Block] = []
    without_findings = []
    for cell, title in PATTERN_TITLES.items():
        if findings := search.findings_of(cell):
            blocks += build_blocks(heading(title), _findings_table(findings, evaluation.settings))
        else:
            without_findings.append(nothing_found(search, cell))
    related = "" if search.related_by is None else f", and for rows that share {quoted(search.related_by)}"
    method = (
        f"Searched {quoted_list(search.columns, _MOST_NAMES_IN_REPORT)} at threshold "
        f"{threshold_text(search.threshold, evaluation)}. The p-values allow for all {search.tried:,} conditions "
        f"tried{related}. A case can be in several patterns."
    )
    if not blocks:
        return build_blocks(join_sentences(*without_findings, method, _left_out_in_full(search)))
    return build_blocks(*blocks, *without_findings, note(join_sentences(method, _left_out_in_full(search))))


def _findings_table(findings: tuple[WeakSlice, ...], settings: Settings) -> TableSpec:
    names = ["Condition", "Errors"]
    rows = [[finding.condition, finding.figures] for finding in findings]
    if settings.costs_are_stated:
        names.append("Cost")
        for row, finding in zip(rows, findings, strict=True):
            row.append(cost_text(finding.cost, settings, beside=[other.cost for other in findings]))
    for row, finding in zip(rows, findings, strict=True):
        row.append(format_p_value(finding.p))
    return TableSpec.from_rows([*names, "Corrected"], rows, texts=2)


def _left_out_in_full(search: WeakSliceSearch) -> str:
    """Those that were a guess come first."""
    names = list(dict.fromkeys([*search.from_detectors, *search.from_label, *search.left_out]))
    if not names:
        return ""
    reasons = [f"{quoted(name)} ({search.left_out[name]})" for name in names[:_MOST_NAMES_IN_REPORT]]
    if len(names) > len(reasons):
        reasons.append(f"and {len(names) - len(reasons):,} more")
    return f"Left out: {', '.join(reasons)}."
