"""The settings for how the file is laid out."""

from dataclasses import dataclass

from misslens.settings import kinds
from misslens.settings.spec import FormPlace, Stage, Topic, TopicSettings, setting

_COMMON_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp1257": "Baltic (cp1257)",
    "cp1258": "Vietnamese (cp1258)",
    "cp874": "Thai (cp874)",
    "cp932": "Japanese (cp932)",
    "gb18030": "Simplified Chinese (gb18030)",
    "cp950": "Traditional Chinese (cp950)",
    "cp949": "Korean (cp949)",
    "mac_roman": "Western, Mac (mac_roman)",
}


@dataclass(frozen=True, kw_only=True)
class LayoutSettings(TopicSettings):
    """How the file is read as a table. Whatever is not stated is detected."""

    topic = Topic("Layout", help_heading="how the file is laid out", place=FormPlace.IMPORT_TAB)

    sheet: str | None = setting(
        kinds.SHEET,
        Stage.TABLE,
        help="the workbook's sheet, the JSON document's list, or the archive's file",
        label="Sheet",
        hint="detect",
    )
    separator: str | None = setting(
        kinds.SEPARATOR,
        Stage.TABLE,
        help="comma, semicolon, tab, pipe, space or one character",
        label="Separator",
        hint="detect; or comma, semicolon, tab, pipe, space",
    )
    encoding: str | None = setting(
        kinds.SUGGESTED_NAME,
        Stage.TABLE,
        help="such as cp1252",
        label="Encoding",
        hint="detect",
        suggestions=_COMMON_ENCODINGS,
    )
    header_row: int | None = setting(
        kinds.whole_number(0),
        Stage.TABLE,
        help="the row that names the columns; 0 for none",
        label="Header row",
        hint="detect; 0 for none",
    )
    decimal: str | None = setting(
        kinds.one_of("point", "comma"),
        Stage.CASES,
        help="the decimal mark",
        label="Decimal mark",
        hint="detect",
    )
    missing: tuple[str, ...] = setting(
        kinds.TEXTS,
        Stage.CASES,
        help="a further word that means no value, such as ERROR",
        placeholder="WORD",
        label="Words for no value",
        hint="one a line, such as ERROR",
    )
    quotes: str | None = setting(
        kinds.one_of("keep", "backslash", "ignore"),
        Stage.TABLE,
        help="how quotes in cells are written",
        label="Quotes in cells",
        hint="detect",
    )
    pad_rows: bool = setting(
        kinds.FLAG,
        Stage.TABLE,
        help="short rows only lack their last cells",
        label="Short rows only lack their last cells",
    )
    keep_negatives: int = setting(
        kinds.whole_number(0),
        Stage.TABLE,
        default=100_000,
        help="of a database's table, fetch this many of the highest-scoring negatives, and count the others there",
        subject="The number of negatives to fetch",
        label="Negatives to fetch from a database",
    )
    renamed: tuple[str, ...] = setting(
        kinds.RENAMES,
        Stage.TABLE,
        help="in a file that lacks the column NAME, read its column OTHER under that name",
        subject="A renamed column",
        label="Renamed columns",
        hint="one a line, such as score=model_score",
    )
