"""Rows below the header that are not cases: rules, units and totals."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence

from misslens.core.formatting import format_count, quoted
from misslens.core.text import clean_text
from misslens.reading.formats.layout.summary_rows import MAX_SUMMARY_ROWS, count_summary_rows, may_be_summary

ONLY_RULE_CHARACTERS = re.compile(r"[-=+|:_\s,;─┼│┌┐└┘├┤┬┴]*")
RULE_STROKE = re.compile("[-=─]{3}|-:|:-")
_UNIT = re.compile(r"-{0,3}|[%$€£¥]|[(\[][^\d()\[\]]{1,20}[)\]]")
_SAMPLE_CELLS = 30_000
_MIN_TAIL_ROWS = 10


def is_rule(line: str) -> bool:
    """Whether the line is one that Markdown or a database client draws, or the fence around a pasted block."""
    if line.startswith("```"):
        return True
    return bool(ONLY_RULE_CHARACTERS.fullmatch(line) and RULE_STROKE.search(line))


def is_units(row: Sequence[str]) -> bool:
    """Whether the row holds only units, such as -, (%) and [EUR]."""
    cells = [clean_text(cell) for cell in row]
    return any(cells) and all(_UNIT.fullmatch(cell) for cell in cells)


def without_units_and_totals(rows: Iterable[list[str]], skipped_lines: list[str]) -> Iterator[list[str]]:
    """Leaves out leading rows of units and closing summary rows, and adds them to `skipped_lines`."""
    # Rows are held back, because only the end of the table shows which are the last.
    last_rows: deque[list[str]] = deque()
    sample: list[list[str]] = []
    is_whole_table = True
    for row in rows:
        if not last_rows and is_units(row):
            skipped_lines.append(", ".join(row))
            continue
        last_rows.append(row)
        if len(last_rows) > MAX_SUMMARY_ROWS:
            case = last_rows.popleft()
            is_whole_table = is_whole_table and len(sample) * len(case) < _SAMPLE_CELLS
            if is_whole_table:
                sample.append(case)
            yield case
    closing_rows = list(last_rows)
    case_count = len(closing_rows) - count_summary_rows(closing_rows, sample, is_whole_table=is_whole_table)
    yield from closing_rows[:case_count]
    skipped_lines.extend(", ".join(filter(None, row)) for row in closing_rows[case_count:])


def count_sampled_rows(width: int) -> int:
    """How many first rows `without_units_and_totals` needs. Given those and the last ones, it decides as with all."""
    return _SAMPLE_CELLS // width + 2 * MAX_SUMMARY_ROWS


def ends_in_summary(tail_rows: Sequence[Sequence[str]], *, is_whole_file: bool) -> bool:
    """Whether a file's last rows, less the blank ones, call for `without_units_and_totals`."""
    last_rows = tail_rows[-MAX_SUMMARY_ROWS:]
    if is_whole_file:
        return any(map(may_be_summary, last_rows))
    # Long or many-line cells leave too few whole cases in the tail to judge a row by.
    whole_row_count = max(Counter(map(len, tail_rows)).values(), default=0)
    is_ragged = whole_row_count < len(tail_rows) - _MIN_TAIL_ROWS
    if is_ragged or whole_row_count < _MIN_TAIL_ROWS:
        return any(map(may_be_summary, last_rows[-_MIN_TAIL_ROWS:]))
    return count_summary_rows(last_rows, tail_rows[:-MAX_SUMMARY_ROWS], is_whole_table=False) > 0


def skipped_lines_notes(name: str, skipped_lines: Sequence[str]) -> tuple[str, ...]:
    if not skipped_lines:
        return ()
    count = format_count(len(skipped_lines), "line")
    return (f"Skipped {count} of remarks or totals in {name}, such as {quoted(skipped_lines[0])}.",)
