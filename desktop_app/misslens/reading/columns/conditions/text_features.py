"""What a condition can ask of a column of text: its length, and whether it holds some letters, a word or a tag."""

import re
import unicodedata
from collections import Counter

from misslens.core.arrays import Ints, Mask
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table import Table

_WORD_CHARACTERS = r"\pL\pM\pN_"
"""What words are made of, for a character class in DuckDB's patterns."""
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese put no spaces between words. It too is for a character class."""
_UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]")
_CHARACTERS_IN_UNSPACED_WORD = 2
_TAG_SEPARATORS = ";|,"
AROUND_A_TAG = " \t\r\n[]{}\"'"
"""A list may be written as ["a", "b"]."""
_LEAST_SHARE_OF_LISTS = 0.02
_MOST_WORDS_IN_A_TAG = 4
_LEAST_USES_OF_A_TAG = 2


def read_lengths(table: Table, column: int) -> Ints:
    """The characters in each cell, less outer spaces."""

    def read() -> Ints:
        return table.select([f"CAST(length({table.trimmed_sql(column)}) AS INTEGER)"], [column])[0]

    return table.cached(("lengths", column), read)


def count_unspaced_words(text: str) -> float:
    """About how many words the text has in scripts without spaces."""
    return len(_UNSPACED.findall(text)) / _CHARACTERS_IN_UNSPACED_WORD


def words_sql(text_sql: str) -> str:
    """SQL for the list of a text's words. In a script without spaces, every two neighbours stand for a word."""
    unspaced = f"[{_UNSPACED_SCRIPTS}]"
    spaced_text = f"regexp_replace({text_sql}, '{unspaced}+', ' ', 'g')"
    spaced_words = f"regexp_extract_all({spaced_text}, '[{_WORD_CHARACTERS}]+')"
    shifted_by_one = f"regexp_replace({text_sql}, '{unspaced}({unspaced}*)', ' \\1', 'g')"
    pairs = [f"regexp_extract_all({text}, '{unspaced}{{2}}')" for text in (text_sql, shifted_by_one)]
    return f"list_concat({', '.join([spaced_words, *pairs])})"


def contains_sql(text_sql: str, wanted: str) -> str:
    """SQL for whether a text contains another, in any case."""
    return f"coalesce(contains({_folded_sql(text_sql, wanted)}, {_folded_sql(sql_literal(wanted), wanted)}), false)"


def _folded_sql(text_sql: str, wanted: str) -> str:
    # Most searches can spare the time that it takes to give one form to accented letters, and to the small sigma.
    if wanted.isascii():
        return f"lower({text_sql})"
    return f"replace(lower(nfc_normalize({text_sql})), 'ς', 'σ')"


def folded(text: str) -> str:
    """The form in which texts are searched. SQL lowers each letter on its own, and to a single letter."""
    return "".join(letter.lower()[0] for letter in unicodedata.normalize("NFC", text)).replace("ς", "σ")


def rows_containing(table: Table, column: int, wanted: str) -> Mask:
    return table.select([contains_sql(table.text_sql(column), wanted)], [column])[0]


def whole_word_bounds(
    table: Table, column: int, wanted: str, word_characters: str = _WORD_CHARACTERS
) -> tuple[str, str]:
    """What comes before and after a whole word or, in a column of tag lists, a whole tag. Both are patterns."""
    separator = tag_separator(table, column)
    if separator is None:
        between_words = f"[^{word_characters}]|[{_UNSPACED_SCRIPTS}]"
        before = "" if _UNSPACED.match(wanted[:1]) else f"(^|{between_words})"
        after = "" if _UNSPACED.match(wanted[-1:]) else f"({between_words}|$)"
    else:
        padding = f"[{re.escape(AROUND_A_TAG)}]*"
        before = f"(^|[{separator}]){padding}"
        after = f"{padding}([{separator}]|$)"
    return before, after


def rows_having(table: Table, column: int, wanted: str) -> Mask:
    """The rows with this whole word or tag. Case does not matter."""
    before, after = whole_word_bounds(table, column, wanted)
    text = table.text_sql(column)
    escaped = f"regexp_escape({_folded_sql(sql_literal(wanted), wanted)})"
    pattern = f"{sql_literal(before)} || {escaped} || {sql_literal(after)}"
    is_whole = f"regexp_matches({_folded_sql(text, wanted)}, {pattern})"
    # The plain search is much the quicker, and rules out most rows.
    return table.select([f"CASE WHEN {contains_sql(text, wanted)} THEN {is_whole} ELSE false END"], [column])[0]


def tag_separator(table: Table, column: int) -> str | None:
    """What separates the tags, if the first rows hold lists such as a;b: of short names that recur."""
    cells = [cell for cell in table.column_sample(column) if cell.strip()]
    for separator in _TAG_SEPARATORS:
        list_count = sum(separator in cell for cell in cells)
        if list_count and list_count >= _LEAST_SHARE_OF_LISTS * len(cells) and _are_tag_lists(cells, separator):
            return separator
    return None


def split_tags(cell: str, separator: str) -> list[str]:
    tags = (piece.strip(AROUND_A_TAG) for piece in cell.split(separator))
    return [tag for tag in tags if tag]


def _are_tag_lists(cells: list[str], separator: str) -> bool:
    uses = Counter(tag.lower() for cell in cells for tag in split_tags(cell, separator))
    if all(not any(map(str.isalpha, tag)) for tag in uses) and separator == ",":
        return False
    are_short = all(len(tag.split()) <= _MOST_WORDS_IN_A_TAG for tag in uses)
    return are_short and uses.total() >= _LEAST_USES_OF_A_TAG * len(uses)
