"""Synthetic data that reaches every section of the report, and readers for what is written."""

import csv
import io
import random
from contextlib import contextmanager
from datetime import datetime, timedelta

from pypdf import PdfReader

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.outline import build_sections
from misslens.review.queues import list_cases
from misslens.review.selection import Selection
from tests.project.scenes import FIRST_REVIEWER, SECOND_REVIEWER, write_csv

BASIC = {"id": "id", "score": "score", "label": "label", "threshold": 0.5}
FULL = {
    "id": "id",
    "score": "score",
    "rater": ["label", "other"],
    "consensus": "any",
    "min_recall": 0.6,
    "current": 0.8,
    "counts": (90, 40, 10, 500),
    "prevalence": 0.01,
    "cost_fp": 15,
    "cost_fn_column": "amount",
    "cost_unit": "EUR",
    "held_out_share": 0.25,
    "compare": "rival",
    "slice": "channel",
    "time": "time",
    "period": "week",
    "weak_slices": True,
    "search_column": "channel",
    "search_also": "channel",
    "search_skip": "amount",
    "title": "Payments",
    "conclusion": "Lower the threshold.",
}
INCIDENTS = BASIC | {"time": "time", "incident": "incident", "entity": "host", "deadline": "1h", "unit": "incidents"}

PAYMENT_COUNT = 800
ROWS_BETWEEN_INCIDENTS = 20
ROWS_IN_AN_INCIDENT = 4
LEFT_TO_RIGHT_MARK = "\u200e"


def write_payments(path):
    """Positives come in runs of four, and those at an atm score low. Every ninth negative has no label."""
    generator = random.Random(1)
    payments = [_draw_payment(row, generator) for row in range(PAYMENT_COUNT)]
    header = list(payments[0])
    rows = [list(payment.values()) for payment in payments]
    return write_csv(path, header, rows)


def _draw_payment(row, generator):
    incident_number, offset = divmod(row, ROWS_BETWEEN_INCIDENTS)
    is_positive = offset < ROWS_IN_AN_INCIDENT
    channel = generator.choice(["atm", "shop", "web"])

    score = generator.random() * 0.6
    if is_positive and channel != "atm":
        score += 0.4
    second_score = generator.random() * 0.7
    if is_positive:
        second_score += 0.3

    label = _label(row, is_positive)
    raters_disagree = row % 100 == 50 and label == 0
    return {
        "id": f"p{row}",
        "time": datetime(2025, 1, 1) + timedelta(hours=row),
        "score": round(score, 3),
        "rival": round(second_score, 3),
        "label": label,
        "other": 1 if raters_disagree else label,
        "amount": round(generator.random() * 300, 2),
        "channel": channel,
        "host": f"h{incident_number % 2}",
        "incident": f"i{incident_number}" if is_positive else "",
        "query": f"q{row % 5}",
        "n": generator.randint(1, 4),
    }


def _label(row, is_positive):
    if is_positive:
        return 1
    if row % 9 == 0:
        return ""
    return 0


def build_report_data(analysis, *, with_cases=False):
    evaluation = analysis.completed(analysis.evaluation())
    return ReportData.of(analysis, evaluation, with_cases=with_cases)


@contextmanager
def open_report(data, *, with_cases=False, **options):
    """Yields the report's data while the analysis behind it is open."""
    with open_analysis(data, options) as analysis:
        yield build_report_data(analysis, with_cases=with_cases)


def write_full_project(folder):
    """The project has causes, a rule, two reviewers, a correction that the other one annotates, and an audit."""
    path = folder / "payments.misslens"
    data = write_payments(folder / "payments.csv")
    with open_analysis(data, FULL) as unsaved_analysis:
        analysis = unsaved_analysis.saved_as(path)
        review_index = analysis.review_index
        threshold = analysis.evaluation().threshold
        misses = _list_queue(analysis, "fn")
        false_alarms = _list_queue(analysis, "fp")

        review_index.review(misses[:5], FIRST_REVIEWER, verdict="confirmed", cause="Cash abroad")
        review_index.review(misses[:2], SECOND_REVIEWER, verdict="confirmed")
        review_index.review(false_alarms[:1], SECOND_REVIEWER, verdict="label-wrong")
        review_index.review(false_alarms[:1], FIRST_REVIEWER, note="Seen in the ledger")
        review_index.set_conditions(FIRST_REVIEWER, "Online", [Criterion("fp", "channel=web")])

        audit_size = 10
        band_count = 1
        seed = 0
        review_index.write([review_index.audit_event(FIRST_REVIEWER, threshold, audit_size, band_count, seed)])
        review_index.review(_list_queue(analysis, "audit"), FIRST_REVIEWER, verdict="negative")
    return path


def _list_queue(analysis, queue):
    return list(list_cases(analysis.loaded, analysis.evaluation(), Selection(queue)))


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def read_figures(path):
    """Reads a CSV file of figures into their values by name."""
    return {row["figure"]: row["value"] for row in read_csv(path)}


def without_spaces(text):
    """Returns the text without spaces, which depend on where lines and cells happen to end."""
    unmarked = text.replace(LEFT_TO_RIGHT_MARK, "")
    return "".join(unmarked.split())


class Pdf:
    """A PDF read back: the text of each page without spaces, and the titles of the top-level bookmarks."""

    def __init__(self, content):
        self.reader = PdfReader(io.BytesIO(content))
        self.bookmarks = [entry.title for entry in self.reader.outline if not isinstance(entry, list)]
        self._texts = {}

    def text_of(self, place):
        """The text of a page, counted from 0. Extracting it is slow, so it is done only on demand, and once."""
        if place not in self._texts:
            self._texts[place] = self.reader.pages[place].extract_text()
        return self._texts[place]

    @property
    def text(self):
        return "\n".join(map(self.text_of, range(len(self.reader.pages))))

    @property
    def pages(self):
        return [without_spaces(self.text_of(place)) for place in range(len(self.reader.pages))]

    def page_of(self, text):
        """Returns the number of the first page that has the text, counted from 1, or None."""
        for place in range(len(self.reader.pages)):
            if without_spaces(text) in without_spaces(self.text_of(place)):
                return place + 1
        return None


def subsections_by_title(report, *, for_print=False):
    """One without a title of its own goes by its section's."""
    sections = build_sections(report, for_print=for_print)
    return {each.title or section.name.heading: each for section in sections for each in section.subsections}
