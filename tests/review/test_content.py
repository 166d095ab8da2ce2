"""What columns are found to hold, and how their cells are laid out."""

import json
import os
import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from misslens.analysis.analysis import open_analysis
from misslens.evaluation.data.case_ref import CaseRef
from misslens.review.content import pictures
from misslens.review.content.blocks import MOST_CHARACTERS, BlockStyle, Marks
from misslens.review.content.case_cells import case_cells
from misslens.review.content.cells import ContentCell, lay_out, one_line
from misslens.review.content.joined_texts import JoinedTexts
from misslens.review.content.kinds import ContentKind, content_columns, kind_of
from misslens.review.content.nested import parse_nested
from misslens.review.content.picture_paths import local_path
from misslens.review.content.pictures import read_picture

TEXT, CHAT, JSON, PICTURE = ContentKind
ROLES = {"label": "label", "score": "score"}
AWKWARD = 'it\'s a "b", [x]: {y}\nline \\n é 😀'


def lines(kind, cell, *marks):
    blocks = lay_out([ContentCell("cell", kind, cell)], Marks(marks), with_headings=False)
    return [f"{'  ' * block.depth}{block.key} {block.text}".rstrip() if block.key else block.text for block in blocks]


def numbered(pattern):
    return [pattern.replace("#", str(number)) for number in range(30)]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", numbered("Call me back about order # when you can"), TEXT),
        ("x", numbered("今日は#番目の注文について問い合わせがあります"), TEXT),
        ("subject", numbered("Order #"), TEXT),
        ("x", numbered("[urgent] please call me back about order #"), TEXT),
        ("x", numbered("C:\\scans\\#.JPG"), PICTURE),
        ("x", numbered("https://example.invalid/#.png?size=2"), PICTURE),
        ("image_url", numbered("https://example.invalid/#"), PICTURE),
        ("x", numbered('[{"speaker": "A", "text": "#"}]'), CHAT),
        ("x", numbered('{"a": {"b": #}}'), JSON),
        ("x", numbered("Customer #"), None),
        ("x", ["Food, drink and other household goods", "Travel by air, land or sea"] * 15, None),
        ("x", numbered("https://example.invalid/#"), None),
        ("x", numbered("Mon Jan # 2025 12:00 GMT"), None),
        ("x", numbered(str([0.125] * 40)), None),
        ("x", numbered("['gift', 'phone #']"), None),
        ("text", ["", "NA"], None),
    ],
)
def test_what_a_column_holds_is_found_from_its_cells(name, cells, kind):
    assert kind_of(name, cells) is kind


def random_text(generator):
    return "".join(generator.choices(AWKWARD + "\t\x01\xa0\u200b\U000e0001", k=generator.randrange(6)))


def random_value(generator, depth):
    if depth == 0:
        return generator.choice([random_text(generator), random_text(generator), "None", None, True])
    items = [random_value(generator, generator.randrange(depth)) for _ in range(generator.randrange(4))]
    return generator.choice([items, {random_text(generator): item for item in items}])


def test_json_and_pythons_printing_read_back_as_the_same_value():
    generator = random.Random(0)
    for _ in range(300):
        value = random_value(generator, depth=4)
        assert parse_nested(json.dumps(value)) == value
        assert parse_nested(repr(value)) == value


def test_what_numpy_and_duckdb_print_is_read_too():
    records = [{"a": AWKWARD, "b": ["two words", "x"]}, {"a": "plain", "b": None}]
    [(printed,)] = duckdb.execute("SELECT CAST(? AS VARCHAR)", [records]).fetchall()
    assert parse_nested(printed) == records
    in_numpy = np.array([{"a": np.array(["b", "c"], object), "n": np.float64(1.5)}, {"a": None}])
    assert parse_nested(str(in_numpy)) == [{"a": ["b", "c"], "n": "1.5"}, {"a": None}]


@pytest.mark.parametrize(
    "cell", ['[{"role": "user", "content": "cut', "{'a': 1} and more", '{"a": 1, "a": 2}', "[" * 5000, "{oops}"]
)
def test_a_malformed_cell_is_shown_as_it_is(cell):
    assert lines(CHAT, cell) == [cell]
    assert one_line(JSON, cell)[:20] == cell[:20]


def test_a_conversation_reads_the_same_from_every_format(tmp_path):
    call = {"function": {"name": "find", "arguments": '{"order": 1.10}'}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": AWKWARD},
        {"role": "assistant", "content": "None", "tool_calls": [call]},
    ]
    frame = pd.DataFrame({"label": [0, 1], "score": [0.25, 0.75], "messages": [messages, messages]})
    frame.to_json(tmp_path / "lines.jsonl", orient="records", lines=True)
    frame.to_csv(tmp_path / "printed.csv", index=False)
    duckdb.sql(f"COPY (FROM '{tmp_path / 'lines.jsonl'}') TO '{tmp_path / 'typed.parquet'}'")

    for source in (frame, *tmp_path.iterdir()):
        with open_analysis(source, ROLES) as analysis:
            assert content_columns(analysis.loaded) == {"messages": CHAT}
            (cell,) = case_cells(analysis.loaded, CaseRef.of_row(1), JoinedTexts()).texts
            in_queue = one_line(CHAT, analysis.loaded.table.sample[1][2])
        turns = ["system", "Be brief.", "user", AWKWARD, "assistant", "None", "calls find", "  order: 1.10"]
        assert lines(CHAT, cell.text) == turns
        assert in_queue.startswith(" ".join(AWKWARD.split()) + " → ")


def test_parts_and_further_fields_of_messages_are_all_shown():
    parts = [{"type": "text", "text": "Look"}, {"type": "tool_use", "name": "find", "input": {"q": ["a", "b"]}}]
    record = {"conversations": [{"from": "gpt", "value": parts, "weight": 0}], "source": {"tags": [{"a": None}]}}
    assert lines(CHAT, json.dumps(record)) == [
        *("gpt", "Look", "calls find", "  q: [a, b]", "weight: 0"),
        *("source:", "  tags:", "    1.", "      a: null"),
    ]


@pytest.mark.parametrize("filler", ["word ", "\n", "😀"])
@pytest.mark.parametrize("marks", [(), ("NEEDLE",)])
def test_a_long_text_is_cut_round_the_first_match_and_says_how_much_is_left_out(filler, marks):
    cell = filler * 200_000 + "a needle" + filler * 100_000
    blocks = lay_out([ContentCell("body", TEXT, cell)], Marks(marks), with_headings=False)
    (shown,) = [block.text for block in blocks if block.style is BlockStyle.TEXT]
    left_out = [int(block.text.split()[1].replace(",", "")) for block in blocks if block.style is BlockStyle.REMARK]
    assert len(shown) <= MOST_CHARACTERS
    assert ("needle" in shown) == bool(marks)
    assert len(shown) + sum(left_out) == len(cell)
    assert cell.startswith(shown, left_out[0] if marks else 0)


def test_a_blind_reviewer_gets_no_column_that_tells_what_a_detector_thought():
    sentences = numbered("This is sentence number # of the sample")
    frame = pd.DataFrame({"label": [0, 1] * 15, "score": np.linspace(0, 1, 30), "body": sentences})
    frame["judge_reasoning"] = frame["prediction"] = sentences
    frame["output"] = numbered('{"result": {"confidence": 0.#}}')
    with open_analysis(frame, ROLES) as analysis:
        assert len(content_columns(analysis.loaded)) == 4
        assert list(content_columns(analysis.loaded, blind=True)) == ["body"]


def test_a_picture_is_found_turned_upright_and_made_to_fit(tmp_path):
    (tmp_path / "scans").mkdir()
    stored = Image.new("RGB", (400, 200), "white")
    stored.paste("black", (0, 0, 200, 200))
    exif = Image.Exif()
    exif[0x0112] = 6  # The stored picture's left side is the top.
    stored.save(tmp_path / "scans" / "a.jpg", exif=exif)
    for cell in ("scans\\a.jpg", " scans/a.jpg", str(tmp_path / "scans" / "a.jpg")):
        picture = read_picture(cell, tmp_path, 100)
        assert (picture.width, picture.height) == (50, 100)
        assert picture.pixels[0] < 10
        assert picture.pixels[-2] > 245

    Image.fromarray(np.array([[1000, 2000, 4000]], np.uint16)).save(tmp_path / "deep.png")
    assert list(read_picture("deep.png", tmp_path, 100).pixels[::4]) == [0, 85, 255]


def test_a_picture_that_cannot_be_shown_says_why(tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)
    Image.fromarray(noise).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:2000])
    (tmp_path / "drawing.png").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (tmp_path / "folder.png").mkdir()
    expected = {"": "no picture", "gone.png": "not found", "a\0.png": "not found", "cut.png": "damaged"}
    expected |= {"drawing.png": "not a picture", "folder.png": "not a file"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.png")
        expected["pipe.png"] = "not a file"
    assert {cell: read_picture(cell, tmp_path, 100).headline for cell in expected} == expected
    for limit in ("MOST_MEGABYTES", "MOST_MEGAPIXELS"):
        with monkeypatch.context() as patched:
            patched.setattr(pictures, limit, 0.001)
            assert read_picture("whole.png", tmp_path, 100).headline == "too large"


@pytest.mark.parametrize(
    "cell",
    [
        *("https://example.invalid/a.png", " S3://bucket/a.png", "file://example.invalid/a.png"),
        *("\\\\example.invalid\\share\\a.png", "//example.invalid/a.png", "/\\example.invalid/a.png"),
        *("\\??\\UNC\\example.invalid\\a.png", "data:image/png;base64,AAAA"),
    ],
)
def test_urls_and_network_paths_never_become_paths(cell, tmp_path):
    assert local_path(cell, tmp_path) is None
