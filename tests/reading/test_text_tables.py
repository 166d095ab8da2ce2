"""CSV and its kin, as people save or type them."""

import pytest

from misslens.core.errors import Question
from misslens.reading.engine.table import SAMPLE_ROWS
from tests.reading.files import BODY, CLEAN, HEADER, LABELS, SCORES, answers, opened_table, read, read_error

SAME_AS_CLEAN = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": "id,label,score\r\nA1,1,0.9\nA2,0,0.2\rA3,1,0.4\r\nA4,0,0.7",
    "byte-order mark": "\ufeff" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded sep line": "sep=;;;\n" + CLEAN.replace(",", ";"),
    "title": "Weekly review\n\n" + CLEAN,
    "padded title": "Weekly review,,\n,,\n" + CLEAN,
    "export details": 'Exported,2024-06-01\n"Filter, if any",none\n# by Ann\n' + CLEAN,
    "empty rows": "\n\n" + HEADER + "\n" + BODY.replace("A3", ",,\n \nA3") + ",,\n\n",
    "many empty rows first": "\n,,\n" * 200 + CLEAN,
    "stray spaces": CLEAN.replace(",", " , "),
    "invisible padding": CLEAN.replace(",0.", "\u00a0,\u200b0."),
    "all quoted": '"id","label","score"\n"A1","1","0.9"\n"A2","0","0.2"\n"A3","1","0.4"\n"A4","0","0.7"\n',
    "spaces around quotes": 'id,  label,  score\nA1,  "1",  0.9\n"A2" ,  0,  0.2\nA3,  1,  0.4\nA4,  0,  0.7\n',
    "separator after each row": HEADER + BODY.replace("\n", ",\n"),
    "separator after the header": "id,label,score,\n" + BODY,
    "files joined end to end": "\ufeff" + CLEAN.replace("A3", "\ufeffid,label,score\nA3"),
    "repeated spaced header": "id, label, score\n" + BODY.replace("A3", "id, label, score\nA3"),
    "end-of-file mark": CLEAN + "\x1a",
    "padded with NULs": CLEAN + "\0\0\0",
    "fenced": f"```csv\n{CLEAN}```\n",
    "database client": "id | label | score\n---+-------+------\n" + BODY.replace(",", " | "),
    "numpy": "# id label score\n" + BODY.replace(",", " "),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(write, request, text, is_large):
    if is_large:
        request.getfixturevalue("as_if_large")
    result = read(write(text))
    assert result.names == ("id", "label", "score")
    assert [row[0] for row in result.rows] == ["A1", "A2", "A3", "A4"]
    assert result.labels == LABELS
    assert result.scores == SCORES
    assert result.warnings == {}


@pytest.mark.parametrize(
    "text",
    [
        ",label,score\n0,1,0.9\n1,0,0.2\n2,1,0.4\n3,0,0.7\n",
        '"label","score"\n"1",1,0.9\n"2",0,0.2\n"3",1,0.4\n"4",0,0.7\n',
        '"label" "score"\n"1" 1 0.9\n"2" 0 0.2\n"3" 1 0.4\n"4" 0 0.7\n',
        "   label  score\n0      1    0.9\n1      0    0.2\n2      1    0.4\n3      0    0.7\n",
        ",0,1\n0,1,0.9\n1,0,0.2\n2,1,0.4\n3,0,0.7\n",
        "| label | score |\n|:--|--:|\n| 1 | 0.9 |\n| 0 | 0.2 |\n| 1 | 0.4 |\n| 0 | 0.7 |\n",
        BODY,
    ],
    ids=["pandas", "R commas", "R spaces", "pandas printed", "pandas unnamed", "markdown", "no header"],
)
def test_index_columns_and_missing_names(write, text):
    result = read(write(text))
    assert result.labels == LABELS
    assert result.scores == SCORES


@pytest.mark.parametrize("first_row", ["A0,NA,NA", "A0,,"])
def test_a_first_case_without_values_is_no_header(write, first_row):
    assert read(write(f"{first_row}\n{BODY}")).scores == [None, *SCORES]


@pytest.mark.parametrize("first_row", ["A1,spam,", "A1,pending,", "first,spam,NA"])
def test_a_first_case_of_words_does_not_displace_the_header(write, first_row):
    path = write(f"ref,verdict,risk\n{first_row}\nA2,ham,0.2\nA3,spam,0.4\nA4,ham,0.7\n")
    result = read(path, positive="spam", unknown="pending")
    assert result.names == ("ref", "verdict", "risk")
    assert result.scores == [None, 0.2, 0.4, 0.7]


def test_classes_that_look_like_column_names_do_not_displace_the_header(write):
    with opened_table(write("truth,prediction\n" + "class a,class b\nclass b,class b\n" * 3)) as table:
        assert table.names == ("truth", "prediction")


def test_two_possible_headers_are_reported(write):
    result = read(write("who,what,how much\nref,verdict,risk\n" + BODY))
    assert result.names == ("ref", "verdict", "risk")
    assert "who, what, how much" in result.warnings["reading"]


def test_zero_one_may_be_a_header_or_a_case(write):
    path = write("0,1\n1,0.9\n0,0.2\n")
    question = read_error(path, "--header-row", kind=Question)
    as_case, as_header = answers(question)
    assert read(path, **as_case).scores == [1, 0.9, 0.2]
    assert read(path, **as_header).scores == [0.9, 0.2]


@pytest.mark.parametrize(("row", "phrase"), [(9, "no row 9"), (1, "is empty")])
def test_a_stated_header_row_must_exist(write, row, phrase):
    read_error(write("\n" + CLEAN), phrase, "--header-row", header_row=row)


@pytest.mark.parametrize(
    ("text", "example"),
    [
        (CLEAN + "Total,1,2.2\n", "Total"),
        (CLEAN + "(4 rows)\n", "4 rows"),
        (CLEAN + "\nExported by,Ann\n", "Exported by"),
        (CLEAN.replace("A3", "# checked\nA3"), "checked"),
        (HEADER + "-,-,(%)\n" + BODY, "%"),
        (HEADER + ",-,$\n" + BODY, "$"),
    ],
)
def test_lines_that_are_no_cases_are_skipped_and_named(write, text, example):
    result = read(write(text))
    assert result.scores == SCORES
    assert example in result.warnings["reading"]


def test_a_merchant_called_total_is_a_case(write):
    path = write("merchant,label,score\nTotal,1,0.9\nEsso,0,0.2\nTotal,0,0.4\n")
    assert read(path).scores == [0.9, 0.2, 0.4]


@pytest.mark.parametrize("last_row", ["A5", "A5,1"])
def test_a_row_cut_short_is_a_question(write, last_row):
    path = write(CLEAN + last_row)
    question = read_error(path, "line 6", last_row, "--pad-rows", kind=Question)
    (pad_rows,) = answers(question)
    assert read(path, **pad_rows).scores == [*SCORES, None]


@pytest.mark.parametrize("id_prefix", ["A", ""])
def test_unquoted_decimal_commas_do_not_shift_the_columns(write, id_prefix):
    body = BODY.replace(".", ",").replace("A", id_prefix)
    read_error(write(HEADER + body), "line 2", "4 cells", "decimal comma")


def test_quoted_cells_keep_separators_quotes_and_line_breaks(write):
    result = read(write('note,label,score\n"a, b",1,0.9\n"say ""hi""",0,0.2\n"two\nlines",1,0.4\n5" disk,0,0.7\n'))
    assert [row[0] for row in result.rows] == ["a, b", 'say "hi"', "two\nlines", '5" disk']


@pytest.mark.parametrize("closing", ["A3", 'A3"'])
def test_a_stray_quote_never_swallows_rows(write, closing):
    path = write(CLEAN.replace("A2", '"A2').replace("A3", closing))
    question = read_error(path, "line 3", "quote", kind=Question)
    ignore_quotes = answers(question)[0]
    assert read(path, **ignore_quotes).scores == SCORES


def test_backslash_escapes_are_offered(write):
    path = write('note,label,score\n"say \\"hi\\", twice",1,0.9\nx,0,0.2\n')
    question = read_error(path, "--quotes backslash", kind=Question)
    backslash_quotes = answers(question)[0]
    assert read(path, **backslash_quotes).rows[0][0] == 'say "hi", twice'


def test_whole_rows_in_quotes_are_named(write):
    read_error(write('"label,score"\n"1,0.9"\n"0,0.2"\n'), "whole row in one cell", "1,0.9")


def test_names_and_ids_stay_as_written(write):
    ids = ["007", "NA", "None", "1234567890123456789", "1e5", "x'); DROP TABLE t0; --"]
    header = '"it\'s ""id""",label,score\n'
    body = "".join(f"{case_id},1,0.5\n" for case_id in ids)
    result = read(write(header + body))
    assert result.names[0] == 'it\'s "id"'
    assert [row[0] for row in result.rows] == ids


FILLER = "B,0,0.5\n" * (70 * SAMPLE_ROWS)


@pytest.mark.parametrize(
    ("line", "label", "score"),
    [
        (b"Z,1,0.25\n", 1, 0.25),
        (b'Z,1,"0,25"\n', 1, 0.25),
        (b"Z,1,25%\n", 1, 0.25),
        (b"Z, TRUE ,0.25\r\n", 1, 0.25),
        (b"Z,N/A,null\n", -1, None),
        (b",,\nid,label,score\nZ,1,0.25\n", 1, 0.25),
        (b"Z\xfcrich,1,0.25\n", 1, 0.25),
        (b"Z,1,0.25\nTotal,1,35000.25\n", 1, 0.25),
    ],
)
def test_an_oddity_deep_in_a_large_file_is_read(write, as_if_large, line, label, score):
    result = read(write((HEADER + FILLER).encode() + line))
    assert len(result.labels) == 70_001
    assert len(result.rows) == 70_001
    assert result.labels[-1] == label
    assert result.scores[-1] == score


@pytest.mark.parametrize(
    ("lines", "phrases"),
    [
        ("Z,1,high\n", ("row 70,001", "score", "high")),
        ("Z,1,1_2\n", ("row 70,001", "1_2")),
        ("Z,maybe,0.5\n", ("maybe",)),
        ("Z,1,0,5\n", ("line 70,002",)),
        ('"Y,1,0.5\nZ",1,0.5\n', ("line 70,002", "swallows")),
    ],
)
def test_a_fault_deep_in_a_large_file_is_refused(write, as_if_large, lines, phrases):
    read_error(write(HEADER + FILLER + lines), *phrases)
