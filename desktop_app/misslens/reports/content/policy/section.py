"""The report's section on the policy: what it is, what each part does, and what it changes."""

import unicodedata
from dataclasses import replace

from misslens.analysis.backtest.cause_changes import cause_changes
from misslens.core.formatting import format_amount, format_count
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.policy_change import PolicyChange, count_changed_cases
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, Facts, Text, TextStyle, build_blocks, heading, note
from misslens.reports.content.policy.change_table import cause_changes_table, change_table, changed_incidents_table
from misslens.reports.content.policy.deciders import let_through_blocks
from misslens.reports.content.policy.evidence_table import evidence_table
from misslens.reports.content.policy.parts_table import policy_table, policy_table_note
from misslens.reports.content.policy.verdict import changed_cases_sentence, is_unchanged, policy_verdict, reference_name
from misslens.reports.content.policy.words import abridged_paragraph, policy_paragraph
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import join_sentences, printable

_MOST_INCIDENTS = 12
_MOST_SQL_LINES = 25
# In characters.
_LONGEST_FACT = 600
_LONGEST_SQL_LINE = 105


def has_policy_section(evaluation: ScoredEvaluation) -> bool:
    """Not while the proposal, and anything pinned, is a bare threshold on one score."""
    return evaluation.against_current is not None and not evaluation.against_current.is_of_thresholds


def threshold_change_table(evaluation: ScoredEvaluation) -> TableSpec | None:
    """Between two bare thresholds, which have no such section. Page one has the verdict."""
    change = evaluation.against_current
    return evidence_table(evaluation) if change is not None and change.is_of_thresholds else None


@visits_rows
def policy_blocks(evaluation: Evaluation, *, with_sql: bool) -> list[Block]:
    """What it is, what it changes, which part does that, what it still misses, and how to put it in force."""
    if not isinstance(evaluation, ScoredEvaluation) or not has_policy_section(evaluation):
        return []
    on_validation = ", on the validation data" if evaluation.settings.has_held_out else ""
    parts_note = policy_table_note(evaluation)
    return build_blocks(
        *_policies_in_words(evaluation),
        *_comparison_blocks(evaluation, on_validation),
        heading(f"What each part changes{on_validation}"),
        policy_table(evaluation) if parts_note else None,
        note(join_sentences(parts_note, _cooldown_remark(evaluation)) if parts_note else ""),
        heading(f"Which part lets the misses through{on_validation}"),
        *let_through_blocks(evaluation),
        heading("As SQL"),
        _sql_block(evaluation.policy_sql) if with_sql and evaluation.policy_sql else None,
    )


def _policies_in_words(evaluation: ScoredEvaluation) -> list[Block]:
    """Page one has the proposed policy too, so it is here only if it was cut or has another beside it."""
    policies = {"Proposed": policy_paragraph(evaluation.policy, evaluation)}
    if evaluation.current is not None:
        current = policy_paragraph(evaluation.current.policy, evaluation)
        policies["Current"] = "The same." if is_unchanged(evaluation) else current
    elif policies["Proposed"] == abridged_paragraph(evaluation.policy, evaluation):
        return []
    if max(map(len, policies.values())) <= _LONGEST_FACT:
        return [Facts(dict(policies))]
    # A long fact is cut in print, and a paragraph never is.
    return [block for name, words in policies.items() for block in (heading(name), Text(words))]


def _comparison_blocks(evaluation: ScoredEvaluation, on_validation: str) -> list[Block]:
    change = evaluation.against_current
    if change is None or is_unchanged(evaluation):
        return []
    title = "Current against proposed" if change.is_pinned else f"Against {reference_name(change)}"
    causes = cause_changes(evaluation)
    return build_blocks(
        heading(f"{title}, on the held-out data"),
        *_change_blocks(evaluation, evaluation.held_out_against_current),
        heading(f"{title}{on_validation}"),
        *_change_blocks(evaluation, change),
        heading(f"Misses by cause under each policy{on_validation}"),
        cause_changes_table(change, causes) if any(cause.current != cause.proposed for cause in causes) else None,
    )


def _change_blocks(evaluation: ScoredEvaluation, change: PolicyChange | None) -> list[Block]:
    if change is None:
        return []
    is_on_page_one = change is (evaluation.held_out_against_current or evaluation.against_current)
    verdict = "" if is_on_page_one else policy_verdict(evaluation, change).text
    changed = count_changed_cases(change, evaluation.settings.unit)
    # A cool-down changes only the pages, and every metric would be given twice.
    is_brief = change.has_cooldown and not any(changed)
    if evaluation.held_out_against_current:
        table: TableSpec | None = change_table(evaluation, change, is_brief=is_brief)
    else:
        table = evidence_table(evaluation, is_brief=is_brief)
    return build_blocks(
        join_sentences(verdict, changed_cases_sentence(changed)),
        table,
        *_changed_incident_blocks(evaluation, change),
    )


def _changed_incident_blocks(evaluation: ScoredEvaluation, change: PolicyChange) -> list[Block]:
    incidents = evaluation.page_change(change)
    table = changed_incidents_table(incidents)
    if incidents is None or table is None or not table.size:
        return []
    fate = "later, or not at all" if incidents.lost else "later"
    lead = f"{format_count(table.size, 'incident')} would be paged {fate}."
    if table.size > _MOST_INCIDENTS:
        return build_blocks(f"{lead} These are the worst {_MOST_INCIDENTS}.", replace(table, size=_MOST_INCIDENTS))
    return build_blocks(lead, table)


def _cooldown_remark(evaluation: ScoredEvaluation) -> str:
    """Its row in the table of parts has no figures."""
    parts = evaluation.split.parts
    trials = {(trial.hold, trial.cooldown): trial.pages.total for trial in evaluation.alert_rule_trials}
    if not parts.cooldown or not trials:
        return ""
    without = format_amount(trials[parts.hold, 0])
    with_it = format_amount(trials[parts.hold, parts.cooldown])
    return f"The cool-down changes only the pages: from {without} to {with_it}."


def _sql_block(sql: str) -> Text:
    """Only SQL that can be copied from the page as it is: no line wraps, and no mark of direction is added."""
    lines = sql.splitlines()
    is_short = len(lines) <= _MOST_SQL_LINES and max(map(len, lines)) <= _LONGEST_SQL_LINE
    is_right_to_left = any(unicodedata.bidirectional(character) in ("R", "AL") for character in sql)
    if is_short and not is_right_to_left and printable(sql) == sql:
        return Text(sql, TextStyle.CODE)
    return Text("It does not fit this page. The CSV report has it, as policy.sql.")
