"""What is said of the suggested rules, in the window and in the report."""

from misslens.analysis.suggesting.columns import PROTECTED
from misslens.core.formatting import format_amount, format_count, money_format, quoted, quoted_list
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.suggesting.results import FEWEST_ERRORS, RuleSuggestions, SuggestedRule
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.document import Block, build_blocks, note
from misslens.reports.content.outcomes.side_by_side import signed_text
from misslens.reports.content.policy.parts_table import FIGURE_TITLES, RULE_TITLES, change_texts, figures_to_show
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.cost_wording import cost_text
from misslens.reports.content.words.intervals import cost_range
from misslens.reports.content.words.wording import join_sentences, threshold_text
from misslens.settings.policy_parts import RuleKind
from misslens.settings.settings import Settings

_MOST_NAMES = 30
_WIDE_INTERVAL = 100


def cases_word(settings: Settings) -> str:
    return "cases" if settings.unit == "incidents" else "rows"


def nothing_suggested(suggestions: RuleSuggestions, settings: Settings) -> str:
    if not suggestions.columns:
        return "No column describes the cases in a way that a rule could use."
    if not suggestions.has_enough_errors:
        return f"Finding a rule and checking it takes at least {FEWEST_ERRORS} misses or false alarms."
    verdict = f"No rule beat the threshold in {cases_word(settings)} that did not suggest it."
    if suggestions.threshold_move is not None:
        return verdict
    return f"{verdict} More labels, or a column that the detector does not see, may show one."


def threshold_advice(suggestions: RuleSuggestions, evaluation: ScoredEvaluation) -> str:
    """Empty where the best rule does better than moving the threshold."""
    move = suggestions.threshold_move
    if move is None:
        return ""
    change = move.change
    moving = f"Moving the threshold to {threshold_text(move.threshold)}"
    if not evaluation.settings.costs_are_stated:
        if suggestions.rules:
            return ""
        return f"{moving} catches {format_amount(change.tp)} more, for {_more_false_alarms(change.fp)}."
    saving = cost_text(-change.cost, evaluation.settings)
    if not suggestions.rules:
        return f"{moving} saves {saving}."
    if all(change.cost < suggestion.overall.cost for suggestion in suggestions.rules):
        return f"{moving} saves {saving}, more than any of these."
    return ""


def _more_false_alarms(count: float) -> str:
    return format_count(count, "more false alarm") if count else "no more false alarms"


def protected_remark(suggestions: RuleSuggestions) -> str:
    names = [name for name, reason in suggestions.left_out.items() if reason == PROTECTED]
    return f"Protected traits were not searched: {quoted_list(names, 3)}." if names else ""


def judged_sentence(suggestion: SuggestedRule, suggestions: RuleSuggestions, settings: Settings) -> str:
    """What the rule did in the half that judged it."""
    figures = _counts_phrase(suggestion.judged)
    if suggestion.judged_saving is not None:
        saving, interval = _saving_texts(suggestion)
        saving = f"{saving} {settings.cost_unit or ''}".strip()
        figures += f", saving {saving} (95% interval {interval})"
    return f"In the {_judged_percent(suggestions)} that did not suggest it: {figures}."


def _counts_phrase(change: Change) -> str:
    return f"{signed_text(change.tp, format_amount)} caught, {signed_text(change.fp, format_amount)} false alarms"


def against_threshold(suggestion: SuggestedRule) -> str:
    """What the threshold would ask for the same gain in all the cases."""
    is_also = suggestion.rule.kind is RuleKind.ALSO_FLAG
    move = suggestion.by_threshold
    if move is None:
        return "No threshold catches as many." if is_also else "No threshold sheds as many false alarms."
    caught = format_amount(abs(move.change.tp))
    false_alarms = format_count(abs(move.change.fp), "false alarm")
    if is_also:
        return f"By threshold, {caught} more take {false_alarms}."
    return f"By threshold, shedding {false_alarms} loses {caught}."


def _judged_percent(suggestions: RuleSuggestions) -> str:
    return f"{suggestions.judged_share:.0%}"


def _saving_texts(suggestion: SuggestedRule) -> tuple[str, str]:
    """The saving in the judging half, and its interval. Beside so wide an interval, cents would be false precision."""
    saving = suggestion.judged_saving
    assert saving is not None and saving.low is not None and saving.high is not None
    amount = -suggestion.judged.cost
    if saving.high - saving.low >= _WIDE_INTERVAL:
        amount = round(amount)
    return signed_text(amount, money_format([amount])).removeprefix("+"), cost_range(saving)


def suggestion_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    suggestions = evaluation.suggestions
    if suggestions is None:
        return []
    settings = evaluation.settings
    advice = threshold_advice(suggestions, evaluation)
    searched = note(_what_was_searched(suggestions, evaluation))
    if not suggestions.rules:
        return build_blocks(join_sentences(nothing_suggested(suggestions, settings), advice), searched)
    cases = cases_word(settings)
    meaning = (
        f"Each figure is the change from adding that rule alone to the policy. The judging {cases} took no part in "
        f"finding it, so they are the better guide, but they are only {_judged_percent(suggestions)} of all."
    )
    return build_blocks(_suggestions_table(suggestions, settings), advice, note(meaning), searched)


def _suggestions_table(suggestions: RuleSuggestions, settings: Settings) -> TableSpec:
    """Two rows for each rule, so that each figure stands beside the cases that it counts."""
    figures = figures_to_show(settings)
    rules = suggestions.rules
    texts = change_texts([change for rule in rules for change in (rule.overall, rule.judged)])
    judging = f"judging {_judged_percent(suggestions)}"
    rows = []
    for suggestion, in_all, in_half in zip(rules, texts[::2], texts[1::2], strict=True):
        rule = suggestion.rule
        beside_all, beside_half = _last_cells(suggestion)
        title = f"{RULE_TITLES[rule.kind]} {rule.condition}"
        rows.append([title, "all", *(in_all[name] for name in figures), beside_all])
        rows.append(["", judging, *(in_half[name] for name in figures), beside_half])
    last_title = "Saving, 95% interval" if settings.costs_are_stated else "By the threshold instead"
    names = ["Rule", cases_word(settings).capitalize(), *(FIGURE_TITLES[figure] for figure in figures), last_title]
    return TableSpec.from_rows(names, rows, texts=2)


def _last_cells(suggestion: SuggestedRule) -> tuple[str, str]:
    """Beside the figures of all the cases, and beside those of the judging half."""
    if suggestion.judged_saving is not None:
        return "", _saving_texts(suggestion)[1]
    if suggestion.by_threshold is None:
        return "out of reach", ""
    return _counts_phrase(suggestion.by_threshold.change), ""


def _what_was_searched(suggestions: RuleSuggestions, evaluation: ScoredEvaluation) -> str:
    searched = ""
    if suggestions.columns:
        columns = quoted_list(suggestions.columns, _MOST_NAMES)
        searched = f"Searched {columns} at threshold {threshold_text(suggestions.threshold, evaluation)}."
    reasons = [f"{quoted(name)} ({reason})" for name, reason in suggestions.left_out.items()][:_MOST_NAMES]
    return join_sentences(searched, f"Unfit for a rule: {', '.join(reasons)}." if reasons else "")
