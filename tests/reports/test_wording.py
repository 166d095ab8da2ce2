"""What the report says, whatever the figures: each thing once, and nothing of costs that nobody stated."""

import re
from collections import Counter

import pytest

from misslens.reports.content.document import Facts, Text
from misslens.reports.content.sections.outline import build_sections
from misslens.reports.writers.text_report import render_text
from tests.reports.scenes import open_report

_MANY_SECTIONS = {
    "id": "id",
    "score": "score",
    "label": "label",
    "current": 0.8,
    "prevalence": 0.01,
    "slice": "channel",
    "time": "time",
    "period": "week",
    "held_out_share": 0.3,
    "weak_slices": True,
}


def sentences_of(report):
    texts = []
    for section in build_sections(report, for_print=False):
        for block in section.blocks:
            if isinstance(block, Text):
                texts.append(block.text)
            elif isinstance(block, Facts):
                texts += block.with_values().values()
    return [sentence for text in texts for sentence in re.split(r"(?<=\.) ", text)]


@pytest.mark.parametrize("rule", [{"threshold": 0.01}, {"choose": "cost"}])
def test_until_costs_are_stated_the_report_only_invites_them(data, rule):
    with open_report(data, **_MANY_SECTIONS, **rule, with_cases=True) as report:
        text = " ".join(render_text(report).split())
    assert "Say what a miss and a false alarm cost" in text
    assert (
        re.findall(r".{0,30}(?:cheap|least cost|costs \d|cost \d|costli|saves|Cost\b|[eE]xtra cost).{0,30}", text) == []
    )


def test_page_one_is_not_repeated(data):
    with open_report(data, **_MANY_SECTIONS, min_recall=0.99, cost_fp=20) as report:
        counts = Counter(sentences_of(report))
        page_one = " ".join(render_text(report).split()).partition("CURRENT AGAINST PROPOSED")[0]
    assert [sentence for sentence, count in counts.items() if count > 1 and sentence in page_one] == []
    assert page_one.count("Flagging nothing is more accurate") == 1
    assert "Baseline" not in page_one
