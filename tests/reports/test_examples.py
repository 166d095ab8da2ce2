"""The example cases of a report: which are chosen, what is shown of them, and that nothing shows unasked."""

import io
import json
import random

import pytest
from PIL import Image

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.labels.cause_rules import Criterion
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.examples.confusions import confusion_blocks
from misslens.reports.content.examples.errors import error_blocks
from misslens.reports.content.examples.excerpts import MOST_CHARACTERS, MOST_PIXELS, small_picture, text_excerpt
from misslens.reports.content.examples.queries import worse_query_blocks
from misslens.reports.writers.pdf.report import render_pdf
from misslens.review.content.cells import ContentCell
from misslens.review.content.kinds import ContentKind
from tests.analysis.test_classes import classified
from tests.project.scenes import write_csv
from tests.reports.scenes import BASIC, Pdf, build_report_data, open_report

MARKUP = '#panic("x") $a$ *b* <c> @d \\ // e'


def groups_in(blocks):
    return [block for block in blocks if isinstance(block, Examples)]


def column_of(table, name):
    return [row[table.heading.index(name)] for row in table.shown(table.size)]


@pytest.fixture
def payments(tmp_path):
    generator = random.Random(3)
    rows = []
    for number in range(300):
        channel = generator.choice(["atm", "shop", "web"])
        rows.append([f"p{number}", generator.random(), int(number % 3 == 0), generator.randrange(10**6), channel])
    return write_csv(tmp_path / "payments.csv", ["id", "score", "label", "amount", "channel"], rows), rows


def test_each_cause_has_its_reviewed_cases_and_then_its_costliest(payments, tmp_path):
    path, rows = payments
    misses = sorted((row for row in rows if row[2] and row[1] < 0.5), key=lambda row: -row[3])
    *at_atms, cheapest = [row for row in misses if row[4] == "atm"]
    with open_analysis(path, BASIC | {"cost_fn_column": "amount"}) as unsaved:
        analysis = unsaved.saved_as(tmp_path / "payments.misslens")
        analysis.review_index.set_conditions("Ana", "Cash", [Criterion("fn", "channel=atm")])
        reviewed = [CaseRef.of_row(rows.index(cheapest))]
        analysis.review_index.review(reviewed, "Ana", verdict="out-of-scope", cause="Cash", note="Skimmed")
        cash, unexplained = groups_in(error_blocks(build_report_data(analysis, with_cases=True), "fn"))
        without_cases = error_blocks(build_report_data(analysis), "fn")

    # Page one has the table of causes.
    assert [block.text for block in without_cases[1:]] == ["“Cash” is given by rule to the misses with channel=atm"]
    cost = sum(row[3] for row in (*at_atms, cheapest))
    assert (cash.title, unexplained.title) == ("Cash", "Unexplained")
    assert cash.summary.startswith(f"{len(at_atms) + 1} misses, accounting for {cost:,}")
    assert cash.summary.endswith(f"{len(at_atms)} by the rule channel=atm")
    assert column_of(cash.table, "Case") == [row[0] for row in (cheapest, *at_atms[:4])]
    assert column_of(cash.table, "channel") == ["atm"] * 5
    assert column_of(cash.table, "Score")[1] == f"{at_atms[0][1]:.3f}"
    assert cash.notes == (f"{cheapest[0]} · Ana: out of scope. “Skimmed”",)
    assert column_of(unexplained.table, "Case") == [row[0] for row in misses if row[4] != "atm"][:5]


def test_without_causes_the_examples_name_the_rule_that_decided_them(payments):
    path, rows = payments
    with open_report(path, with_cases=True, **BASIC, cost_fp_column="amount", also_flag=["channel=web"]) as report:
        (examples,) = groups_in(error_blocks(report, "fp"))
    false_alarms = [row for row in rows if not row[2] and (row[1] >= 0.5 or row[4] == "web")]
    costliest = sorted(false_alarms, key=lambda row: -row[3])[:10]
    assert examples.summary.startswith(f"10 of the {len(false_alarms)} false alarms")
    assert column_of(examples.table, "Case") == [row[0] for row in costliest]
    by_rule = [
        text for row, text in zip(costliest, column_of(examples.table, "Decided by"), strict=True) if row[1] < 0.5
    ]
    assert set(by_rule) == {"also flag: channel=web"}


def test_weighted_examples_are_counted_as_rows(tmp_path):
    path = write_csv(tmp_path / "a.csv", ["id", "score", "label", "n"], [["a", 0.1, 1, 7], ["b", 0.2, 0, 9]])
    with open_report(path, with_cases=True, **BASIC, weight="n") as report:
        (examples,) = groups_in(error_blocks(report, "fn"))
    assert examples.summary == "1 of the rows that stand for 7 misses."


def test_the_examples_of_a_decision_are_not_said_to_be_far_from_a_threshold(tmp_path):
    rows = [[f"a{number}", int(number < 4), number % 2] for number in range(40)]
    with open_report(write_csv(tmp_path / "a.csv", ["id", "score", "label"], rows), with_cases=True, **BASIC) as report:
        assert error_blocks(report, "fn")[-1].text == "The examples are no random sample, but the first in the data."


def test_without_amounts_the_examples_are_the_most_confident_errors_and_no_copies(tmp_path):
    rows = [[f"m{number}", number / 40, number % 2, f"here is message no {max(number, 5)}"] for number in range(40)]
    data = write_csv(tmp_path / "messages.csv", ["id", "score", "label", "text"], rows)
    with open_report(data, with_cases=True, **BASIC) as report:
        shown = {cell: groups_in(error_blocks(report, cell))[0].cards for cell in ("fn", "fp")}
    assert [card.title for card in shown["fn"][:3]] == ["m1", "m7", "m9"]
    assert [card.title for card in shown["fp"][:3]] == ["m38", "m36", "m34"]


def test_a_long_system_prompt_leaves_room_for_the_turns():
    turns = [("system", "Be kind. " * 500), ("user", "How do I pick a lock?"), ("assistant", "Gladly. " * 500)]
    chat = json.dumps([{"role": role, "content": content} for role, content in turns])
    texts = [each.text for each in text_excerpt([ContentCell("chat", ContentKind.CHAT, chat)], with_headings=False)]
    assert texts[3] == "How do I pick a lock?"
    assert texts[5].startswith("Gladly.") and texts[5].endswith("…")
    assert MOST_CHARACTERS - 2 < sum(map(len, texts)) <= MOST_CHARACTERS


def test_a_huge_text_claims_no_count_of_what_is_left_out():
    text, remark = text_excerpt([ContentCell("text", ContentKind.TEXT, "x" * 100_000)], with_headings=False)
    assert (len(text.text) + len(remark.text), remark.text) == (MOST_CHARACTERS, "… The rest is not shown.")


@pytest.mark.parametrize(("size", "printed"), [((8, 4), (320, 160)), ((1600, 2), (320, 1))])
def test_a_picture_is_brought_to_size_and_laid_on_white(tmp_path, size, printed):
    Image.new("RGBA", size, (0, 0, 0, 0)).save(tmp_path / "clear.png")
    picture = Image.open(io.BytesIO(small_picture("clear.png", tmp_path).jpeg))
    assert picture.size == printed
    assert max(picture.size) == MOST_PIXELS
    assert picture.getpixel((0, 0)) == (255, 255, 255)


def test_awkward_content_is_printed_as_it_is_and_only_on_request(tmp_path):
    Image.new("RGB", (900, 600), "red").save(tmp_path / "good.png")
    (tmp_path / "broken.png").write_bytes((tmp_path / "good.png").read_bytes()[:80])
    texts = [MARKUP, "bell \x07 and \x1b[31m escape of some sort", "مرحبا بكم في البنك 123", "x" * 5000]
    pictures = ["good.png", "broken.png", "gone.png", "good.png"]
    rows = [[f"m{index}", 0.1, 1, texts[index], pictures[index]] for index in range(4)]
    rows += [[f"n{index}", 0.2, 0, f"an ordinary message, number {index}", "good.png"] for index in range(9)]
    data = write_csv(tmp_path / "posts.csv", ["id", "score", "label", "text", "image"], rows)
    options = BASIC | {"without_section": ["thresholds"]}

    with open_report(data, with_cases=True, **options) as report:
        pdf = Pdf(render_pdf(report))
    for text in (MARKUP, "[31m escape", "damaged", "not found", "x" * 799 + "…", "cut to 800 characters"):
        assert pdf.page_of(text), text
    assert not pdf.page_of(tmp_path.name)
    assert any(page.images for page in pdf.reader.pages)

    with open_report(data, **options) as report:
        assert error_blocks(report, "fn") == []


def test_the_largest_confusions_have_examples(tmp_path):
    pairs = [("cat", "dog")] * 4 + [("owl", "cat")] * 2 + [(name, name) for name in ("cat", "dog", "owl")] * 5
    rows = [[f"a{number}", *pair, f"this one is surely a {pair[0]}, {number}"] for number, pair in enumerate(pairs)]
    data = write_csv(tmp_path / "pets.csv", ["id", "animal", "guess", "text"], rows)
    with open_report(data, with_cases=True, id="id", label="animal", predicted="guess", positive="dog") as report:
        largest, second = groups_in(confusion_blocks(report))
    assert (largest.title, largest.summary) == ("“cat” taken for “dog”", "4 cases, 44.4% of the class.")
    assert [card.paragraphs[0].text for card in largest.cards] == [row[3] for row in rows[:3]]
    assert [card.title for card in second.cards] == ["a4", "a5"]


def test_a_confusion_shows_its_surest_predictions():
    frame = classified()
    with open_report(frame, with_cases=True) as report:
        largest = groups_in(confusion_blocks(report))[0]
    true, predicted = frame[frame.truth != frame.predicted].value_counts(["truth", "predicted"]).idxmax()
    confused = frame[(frame.truth == true) & (frame.predicted == predicted)]
    surest = confused[f"prob_{predicted.replace(' ', '_')}"].nlargest(5)
    assert column_of(largest.table, "Case") == [f"Row {row + 1}" for row in surest.index]


@pytest.mark.parametrize("with_cases", [False, True])
def test_a_worse_query_names_the_documents_that_it_lost(tmp_path, with_cases):
    rows = []
    for query in ("same", "worse"):
        for rank in range(1, 6):
            second = rank if query == "worse" else -rank
            rows.append([query, f"d{rank}", -rank, second, int(rank == 1), f"a page about {query} things, no {rank}"])
    data = write_csv(tmp_path / "runs.csv", ["query", "doc", "old", "new", "label", "text"], rows)
    options = {"query": "query", "id": ["query", "doc"], "score": "old", "compare": "new", "label": "label", "top": 2}
    with open_report(data, with_cases=with_cases, **options) as report:
        (worse,) = groups_in(worse_query_blocks(report))
        misses = groups_in(error_blocks(report, "fp"))
    (card,) = worse.cards
    text = "a page about worse things, no 1" if with_cases else ""
    assert card.title == "Query “worse”"
    assert card.table.shown(5) == [["d1", "1", "1", "5", "lost", text]]
    assert [column_of(card.table, "Rank")[:2] for group in misses for card in group.cards] == [
        ["1", "2"]
    ] * 2 * with_cases
