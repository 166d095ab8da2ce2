"""The report's first and last sections: what is proposed, what was counted, and where it all came from."""

import shlex

import numpy as np

from misslens import __version__
from misslens.analysis.command import option_words
from misslens.evaluation.cautions import cautions_of
from misslens.evaluation.episodes import time_text
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.grouping import NO_TIME
from misslens.evaluation.numerals import amount, counted, listed, quoted
from misslens.evaluation.part import Part
from misslens.evaluation.settings import FILES
from misslens.reports import findings, wording
from misslens.reports.document import Block, Facts, Matrix, Text, blocks, heading, note
from misslens.reports.dossier import Dossier
from misslens.reports.listing import Listing
from misslens.reports.outcome_listings import metrics_listing
from misslens.reports.wording import MAIN_METRICS, MEANINGS, METRIC_NAMES, MORE_METRICS, priced

_REPORT_WORDS = ("title", "author", "conclusion", "cost_rationale", "positive_means", "label_source")


def summary(evaluation: Evaluation) -> list[Block]:
    warnings = [Text(caution.text, "warning") for caution in cautions_of(evaluation)]
    settings, study, held = evaluation.settings, evaluation.study, evaluation.held_out
    lead = Text(wording.rule_sentence(evaluation), "lead")
    conclusion = [heading("Conclusion"), Text(settings.conclusion or "", "quote")]
    if study is not None and evaluation.basis is None:
        return blocks(lead, findings.agreement(study.parts.agreement), heading("Warnings"), *warnings, *conclusion)
    outcome = held.outcome if held else evaluation.outcome
    counts, cost = outcome.counts, outcome.cost
    what = "incident" if settings.unit == "incidents" else "positive"
    result = (
        f"{'On the held-out data it' if held else 'It'} catches {amount(counts.tp)} of "
        f"{counted(counts.positives, what)}, misses {amount(counts.fn)}, "
        f"and raises {counted(counts.fp, 'false alarm')}."
    )
    if cost:
        result += (
            f" These errors cost {priced(cost.total, settings)}: {amount(cost.misses)} for the misses and "
            f"{amount(cost.false_alarms)} for the false alarms."
        )
    validation = "On the validation data: " if held else ""
    further = [
        findings.against_current(evaluation),
        findings.baseline(evaluation),
        findings.after_review(evaluation),
        findings.unexplained(evaluation) if evaluation.after_review else "",
    ]
    return blocks(
        lead,
        note(f"The threshold is {wording.how_chosen(evaluation)}. {wording.unit_sentence(settings)}" if study else ""),
        note(f"Only rows with {'; '.join(narrowed)}." if (narrowed := wording.filters_in_force(settings)) else ""),
        result,
        Matrix(counts, wording.class_names(evaluation), metrics_listing(evaluation, outcome, MAIN_METRICS)),
        wording.cost_sentence(evaluation),
        findings.held_out(evaluation),
        findings.detection(held or evaluation.validation),
        findings.retrieval(evaluation),
        validation + " ".join(filter(None, further)),
        heading("How far to trust it"),
        *(warnings or [Text("No check raised a warning. The intervals above show what chance alone leaves open.")]),
        *conclusion,
    )


def _period(part: Part) -> str | None:
    times = part.dataset.times
    if times is None or not (known := part.keep & (times.wall != NO_TIME)).any():
        return None
    first = times.wall.min(where=known, initial=np.iinfo(np.int64).max)
    last = times.wall.max(where=known, initial=NO_TIME)
    return f"{time_text(int(first))} to {time_text(int(last))} ({times.zone or 'as written'})"


def definitions(dossier: Dossier) -> list[Block]:
    evaluation, loaded = dossier.evaluation, dossier.analysis.loaded
    settings, study = evaluation.settings, evaluation.study
    independence = {"yes": "yes", "no": "no: they depend on the detector", None: "not stated"}
    facts: dict[str, str | None] = {
        "A positive is": settings.positive_means or "not stated",
        "Labels come from": settings.label_source or "not stated",
        "Independent of the detector": independence[settings.labels_independent],
    }
    accounts = None
    if study is not None and loaded is not None:
        parts = (
            {"Validation": study.part, "Held-out": study.parts.held_out}
            if study.parts.held_out
            else {"Rows": study.part}
        )
        positive = listed(value.text for value in loaded.labelling.values if value.meaning == 1)
        columns = listed(settings.rater) if settings.rater else settings.label and quoted(settings.label)
        facts |= {
            "Label": f"{columns}; positive when {positive or 'nothing'}" if columns else "inside an incident or not",
            "Score": settings.score and quoted(settings.score),
            "Unit": wording.unit_sentence(settings),
            "Rows kept": "; ".join(wording.filters_in_force(settings)),
            "Second file": loaded.opened.joined.summary if loaded.opened.joined else None,
            **{"Period" if len(parts) == 1 else f"{name} period": _period(part) for name, part in parts.items()},
        }
        names = ("read", "evaluated", "unlabelled", "unscored", "filtered")
        rows = [[title, *(amount(getattr(part.account, name)) for name in names)] for title, part in parts.items()]
        accounts = Listing.of(["", "Read", "Evaluated", "Unlabelled", "Without a score", "Filtered out"], rows)
    if study is not None and evaluation.basis is None:
        return blocks(Facts(facts), accounts)
    more = MORE_METRICS if study else MORE_METRICS[:4]
    return blocks(
        Facts(facts),
        accounts,
        heading("Further metrics" + (", on the validation data" if evaluation.held_out else "")),
        metrics_listing(evaluation, evaluation.outcome, more),
    )


def meanings() -> list[Block]:
    return blocks(
        heading("What the metrics mean"), Facts({METRIC_NAMES[name]: MEANINGS[name] for name in MAIN_METRICS})
    )


def provenance(dossier: Dossier, left_out: list[str]) -> list[Block]:
    settings = dossier.evaluation.settings
    # A recipient has no use for the folders of the author's machine.
    names = {name: path.replace("\\", "/").rpartition("/")[2] for name in FILES if (path := getattr(settings, name))}
    words = option_words(settings.changed(**names, **dict.fromkeys(_REPORT_WORDS)))
    source = [dossier.name] if dossier.files else []
    return blocks(
        "Intervals are at 95%. They cover the chance in which cases were seen, and assume that cases are independent, "
        "that the labels are right, and that new data will be like this data.",
        f"Left out for lack of data: {'; '.join(left_out)}." if left_out else None,
        None if dossier.with_cases or not source else "Case rows are left out, since they may be confidential.",
        heading("Provenance"),
        Facts({"Made with": f"MissLens {__version__}", "Seed": str(settings.seed)}),
        *(Text(f"SHA-256 of {name}\n{digest}", "code") for name, digest in dossier.hashes),
        Text(shlex.join(["misslens", "evaluate", *source, *words]), "code"),
    )
