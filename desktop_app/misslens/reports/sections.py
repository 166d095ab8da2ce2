"""The report, section by section. The terminal gets the same sections without charts and provenance."""

from collections.abc import Callable

from misslens.analysis.keys import shown
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.numerals import amount, counted, exact
from misslens.reports import findings, group_listings, outcome_listings, summary_sections, wording
from misslens.reports.chart import Chart
from misslens.reports.document import Block, Facts, Figure, Section, Table, blocks, heading, note
from misslens.reports.dossier import Dossier
from misslens.reports.listing import Listing
from misslens.reports.threshold_charts import ThresholdCharts
from misslens.reports.time_charts import TimelineChart, detected_chart, period_chart, trade_chart

_MOST_CASES = 200
_MOST_TIMELINES = 4


def _choice(evaluation: Evaluation) -> list[Block]:
    settings, scored = evaluation.settings, evaluation.basis is not None
    facts = {
        "Costs": wording.cost_sentence(evaluation),
        "Why these costs": settings.cost_rationale,
        "Threshold": f"{wording.threshold_text(evaluation.threshold)}, {wording.how_chosen(evaluation)}"
        if scored
        else None,
        "Set on": ("the validation data" if settings.has_held_out else "the data it is judged on") if scored else None,
    }
    return blocks(
        Facts(facts),
        findings.promise(evaluation),
        heading("Held-out result"),
        findings.held_out(evaluation),
        outcome_listings.held_out_listing(evaluation),
        heading("Current against proposed"),
        findings.against_current(evaluation),
        outcome_listings.current_listing(evaluation),
        heading("What-if: typed, not measured"),
        outcome_listings.what_if_listing(evaluation),
        heading("At another prevalence"),
        findings.projection(evaluation),
        heading(f"A second detector: {wording.rival_name(settings)}"),
        findings.comparison(evaluation),
        outcome_listings.comparison_listing(evaluation),
    )


class _Sections:
    def __init__(self, dossier: Dossier, *, charts: bool) -> None:
        self.dossier, self.evaluation, self._charts = dossier, dossier.evaluation, charts

    def _figure(self, make: Callable[[], tuple[Chart | None, ...]]) -> Figure | None:
        return Figure(tuple(filter(None, make()))) if self._charts else None

    def thresholds(self) -> list[Block]:
        evaluation = self.evaluation
        if evaluation.basis is None:
            return []
        charts = ThresholdCharts(evaluation)
        return blocks(
            wording.cheapest_sentence(evaluation),
            self._figure(lambda: (charts.precision_recall(evaluation), charts.cost(evaluation))),
            self._figure(lambda: (charts.distributions(evaluation),)),
            self._figure(lambda: (charts.roc(evaluation), charts.calibration)),
            heading("Nearby thresholds"),
            outcome_listings.nearby_listing(evaluation),
        )

    def slices(self) -> list[Block]:
        evaluation, search = self.evaluation, self.evaluation.search
        tables = [group_listings.slices_listing(evaluation, name) for name in evaluation.slices]
        legend = "Lowest recall first. The plot shows its 95% interval, from 0 to 100%, against the overall value."
        return blocks(
            *(Table(table, 25) for table in tables),
            note(f"{legend} {group_listings.SMALL_NOTE}" if tables else ""),
            heading("Weak slices"),
            findings.weak_slices(evaluation),
            group_listings.weak_listing(search) if search and search.findings else None,
        )

    def periods(self) -> list[Block]:
        evaluation, periods = self.evaluation, self.evaluation.periods
        if periods is None:
            return []
        listing = group_listings.periods_listing(periods)
        return blocks(
            self._figure(lambda: (period_chart(evaluation, "recall"), period_chart(evaluation, "precision"))),
            self._figure(lambda: (period_chart(evaluation, "prevalence"), period_chart(evaluation, "alerts"))),
            findings.incomplete_periods(evaluation),
            Table(Listing(listing.columns, listing.size, listing.row, periods.groups.worst_first()), 25),
            note(f"Lowest recall first. {group_listings.PERIODS_NOTE} {group_listings.SMALL_NOTE}"),
        )

    def incidents(self) -> list[Block]:
        evaluation, judged = self.evaluation, self.evaluation.validation
        if judged is None or judged.by_incident is None or (detection := judged.detection) is None:
            return []
        figures = []
        if detection.timed and self._charts:
            entity = judged.part.dataset.entity
            few = entity is not None and len(entity.values) <= 1 + _MOST_TIMELINES
            codes = list(range(1, len(entity.values))) if entity and few else [None]
            figures = [Figure((TimelineChart(evaluation, code).chart(detection),)) for code in codes]
            figures.append(Figure((detected_chart(detection), trade_chart(detection))))
        return blocks(
            f"{findings.detection(judged)} {findings.noise(judged)}",
            outcome_listings.side_by_side(evaluation, {"By incident": judged.by_incident, "By row": judged.by_row}),
            *figures,
            group_listings.incidents_listing(evaluation, detection),
        )

    def queries(self) -> list[Block]:
        retrieval = self.evaluation.retrieval
        return blocks(
            findings.retrieval(self.evaluation), group_listings.queries_listing(retrieval) if retrieval else None
        )

    def misses(self) -> list[Block]:
        evaluation = self.evaluation
        explained = evaluation.after_review is not None
        return blocks(
            findings.unexplained(evaluation) if explained else None,
            group_listings.causes_listing(evaluation) if explained else None,
            heading("Audit of unflagged cases"),
            findings.audit(evaluation),
            group_listings.audit_listing(evaluation),
        )

    def labels(self) -> list[Block]:
        evaluation, reviewed, study = self.evaluation, self.evaluation.reviewed, self.evaluation.study
        tally, corrections = "", None
        if reviewed is not None and self.dossier.reviews:
            reviewers = counted(len({review.reviewer for review, _ in self.dossier.reviews}), "reviewer")
            tally = (
                f"{counted(len(reviewed.reviews), 'case')} reviewed by {reviewers}: "
                f"{int(reviewed.corrections.sum()):,} corrected or put out of scope, {reviewed.disputed:,} disputed. "
                f"Reviews that match no case in this data: {reviewed.unmatched:,}."
            )
            changed = set(reviewed.handles[reviewed.corrections].tolist())
            rows = [
                [shown(review.key), review.verdict, review.note or review.cause, review.reviewer, review.time[:10]]
                for review, handle in self.dossier.reviews
                if handle in changed
            ]
            if rows and self.dossier.with_cases:
                corrections = Listing.of(["Corrected case", "Verdict", "Why", "Who", "When"], rows, 5)
        return blocks(
            tally,
            outcome_listings.after_review_listing(evaluation),
            corrections,
            heading("Agreement"),
            findings.agreement(study.parts.agreement) if study else None,
            findings.agreement(reviewed.agreement) if reviewed else None,
            outcome_listings.raters_listing(evaluation),
        )

    def cases(self) -> list[Block]:
        dossier = self.dossier
        handles = dossier.errors_and_reviewed
        rows = [
            [
                case.id,
                case.standing.outcome,
                case.said("verdict"),
                case.said("cause"),
                case.said("note"),
                "" if case.standing.score is None else exact(case.standing.score),
                "" if case.standing.cost is None else amount(case.standing.cost),
            ]
            for case in dossier.cases(handles[:_MOST_CASES])
        ]
        listing = Listing.of(["Case", "Outcome", "Verdict", "Cause", "Note", "Score", "Cost"], rows, 5)
        return blocks(Table(Listing(listing.columns, len(handles), listing.row), _MOST_CASES))


def sections_of(dossier: Dossier, *, for_print: bool) -> list[Section]:
    evaluation, maker = dossier.evaluation, _Sections(dossier, charts=for_print)
    has_counts = evaluation.study is None or evaluation.basis is not None
    found = {
        "Summary": summary_sections.summary(evaluation),
        "What was counted": summary_sections.definitions(dossier) + (summary_sections.meanings() if for_print else []),
        "Costs and the choice of threshold": _choice(evaluation) if has_counts else [],
        "Other thresholds": maker.thresholds(),
        "Slices": maker.slices(),
        "Periods": maker.periods(),
        "Incidents and delay": maker.incidents(),
        "Queries": maker.queries(),
        "Misses by cause": maker.misses(),
        "Label corrections and agreement": maker.labels(),
    }
    if for_print:
        left_out = [title.lower() for title, content in found.items() if not content]
        found["Limits and provenance"] = summary_sections.provenance(dossier, left_out)
    if dossier.with_cases:
        found["Errors and reviewed cases"] = maker.cases()
    return [Section(title, content) for title, content in found.items() if content]
