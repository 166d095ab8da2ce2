"""The footnote of the table of diagnostic accuracy, which must stand alone in someone's manuscript."""

from collections import defaultdict

from misslens.core.formatting import format_amount, format_percent, quoted, quoted_list
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.paper.accuracy import TITLES, figures_of
from misslens.reports.content.paper.cohorts import Cohort, Rows
from misslens.reports.content.paper.words import in_clinical_words
from misslens.reports.content.policy.deciders import areas_sentence
from misslens.reports.content.words import wording
from misslens.reports.content.words.intervals import ROUGH_NOTE

_KEY = (
    "Cells give n/N, the estimate and its 95% confidence interval. "
    "PPV, NPV: positive and negative predictive value{at_prevalence}. LR: likelihood ratio."
)


def footnote(evaluation: Evaluation, cohort: Cohort) -> str:
    prevalence = cohort.markers[0].outcome.metrics["prevalence"].value
    at_prevalence = "" if prevalence is None else f", at the observed prevalence of {format_percent(prevalence)}"
    sentences = [_KEY.format(at_prevalence=at_prevalence), _methods_sentence(cohort)]
    figures = [figure for marker in cohort.markers for figure in figures_of(marker).values()]
    if any(figure.caveat for figure in figures):
        sentences.append(ROUGH_NOTE)
    if isinstance(evaluation, ScoredEvaluation):
        sentences += _sentences_on_cases(evaluation, cohort)
        sentences.append(_main_cutoff_sentence(evaluation, cohort))
        if len(cohort.markers) > 1:
            sentences += _compared_cutoff_sentences(evaluation)
    return wording.join_sentences(*sentences)


def _methods_sentence(cohort: Cohort) -> str:
    titles_by_method: dict[str, list[str]] = defaultdict(list)
    for marker in cohort.markers:
        for name, figure in figures_of(marker).items():
            if figure.method and TITLES[name] not in titles_by_method[figure.method]:
                titles_by_method[figure.method].append(TITLES[name])
    return " ".join(f"{', '.join(titles)}: {method}." for method, titles in titles_by_method.items())


def _sentences_on_cases(evaluation: ScoredEvaluation, cohort: Cohort) -> list[str]:
    settings = evaluation.settings
    sentences = []
    if settings.unit == "incidents" or settings.weight:
        sentences.append(wording.unit_sentence(settings))
    common = cohort.markers[0].outcome.counts.total
    whole = cohort.main.outcome.counts.total
    if common != whole:
        sentences.append(f"Only the {format_amount(common)} records with a result for every marker are counted.")
    if evaluation.split.counts_unscored:
        sentences.append("A missing result counts as test negative.")
    if evaluation.prepared.corrections is not None:
        sentences.append("The reference standard includes the corrections that were made in review.")
    return [*sentences, areas_sentence(evaluation, cohort.markers[0].point)]


def _main_cutoff_sentence(evaluation: ScoredEvaluation, cohort: Cohort) -> str:
    subject = f"The cut-off of {quoted(cohort.main.name)}" if len(cohort.markers) > 1 else "The cut-off"
    if cohort.rows is not Rows.HELD_OUT and evaluation.is_held_out_test:
        return f"{subject} was fixed before these data were seen."
    if evaluation.tuning_rule is not None:
        settings = evaluation.settings
        rule = in_clinical_words(wording.threshold_rule_in_words(settings) or wording.least_name(settings))
        if cohort.rows is Rows.HELD_OUT:
            return f"{subject} was chosen in the derivation set ({rule}), and not in this one."
        optimism = f"{subject} was chosen on these same data ({rule}), so its figures are likely to be optimistic."
        return wording.join_sentences(optimism, _cross_validated_sentence(evaluation, cohort))
    sentence = f"{subject} is {wording.how_chosen(evaluation)}."
    if evaluation.threshold_is_chosen and cohort.rows is not Rows.HELD_OUT:
        return f"{sentence} If it was chosen on these data, its figures are likely to be optimistic."
    return sentence


def _cross_validated_sentence(evaluation: ScoredEvaluation, cohort: Cohort) -> str:
    if evaluation.cross_validation is None:
        return ""
    outcome = evaluation.cross_validation.outcomes[evaluation.settings.unit]
    sensitivity, specificity = outcome.metrics["recall"].value, outcome.metrics["specificity"].value
    if sensitivity is None or specificity is None:
        return ""
    whole = cohort.main.outcome.counts.total
    where = "" if whole == cohort.markers[0].outcome.counts.total else f" on all {format_amount(whole)} of its results"
    return (
        f"Cross-validated{where}, its sensitivity is {format_percent(sensitivity)} "
        f"and its specificity {format_percent(specificity)}."
    )


def _compared_cutoff_sentences(evaluation: ScoredEvaluation) -> list[str]:
    assert evaluation.ranking is not None
    names_by_way: dict[str, list[str]] = defaultdict(list)
    for row in evaluation.ranking.in_order[1:]:
        way = row.how_set if row.has_given_threshold else f"on these data, {in_clinical_words(row.how_set)}"
        names_by_way[way].append(row.detector.title)
    return [f"For {quoted_list(names)}, the cut-off was set {way}." for way, names in names_by_way.items()]
