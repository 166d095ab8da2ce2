"""The arguments and the help of each command."""

import argparse
from collections.abc import Sequence

from misslens import __version__
from misslens.cli.addresses import add_connect_option, add_table_option, path_or_address
from misslens.cli.options import add_other_settings, add_settings, add_unset_option
from misslens.cli.parser import Parser
from misslens.typed_paths import typed_path

_ABOUT_RUN = "which run of the project (default: the latest)"
_COMMON_TO_ALL = ("label", "positive", "score", "threshold", "choose", "cost_fp", "cost_fn", "slice")

_OVERVIEW = """\
usage: misslens [COMMAND] [FILE | PROJECT] [options]

See the errors a detector hides, and what they cost.
Without a command, it opens the window.

examples:
  misslens scores.csv
  misslens evaluate scores.csv --cost-fn 10 --choose cost
  misslens report scores.csv --threshold 0.8 --pdf report.pdf

commands:
  evaluate   print the evaluation, as text or JSON
  report     write it as a PDF, as CSV files or as plots
  reviews    exchange a project's reviews, causes and corrected labels
  runs       add the next data to a project, or list its runs
  cache      show, clear or turn off the cache

misslens COMMAND --help lists a command's options. The window takes those of
evaluate, except --json. misslens --version prints the version.
"""


class _EvaluatingParser(Parser):
    """The parser of a command that shares most of its options with others, and knows which has the rest."""

    def remedy_for(self, unknown_option: str) -> str:
        for command in (window_parser(), evaluate_parser(), report_parser()):
            if unknown_option in command.options:
                return f"It belongs to the command “{command.prog}”."
        return super().remedy_for(unknown_option)


class _WindowParser(_EvaluatingParser):
    """The parser of the bare command, whose help is an overview of all the commands."""

    def format_help(self) -> str:
        return _OVERVIEW


def window_parser() -> Parser:
    parser = _WindowParser(prog="misslens", description="Open the window.")
    parser.add_argument("--version", action="version", version=f"MissLens {__version__}")
    _add_source_and_settings(parser, already_added=())
    return parser


def evaluate_parser() -> Parser:
    parser = _EvaluatingParser(
        prog="misslens evaluate",
        usage="%(prog)s [FILE | PROJECT] [options]",
        description="Print the errors that a detector makes, and what they cost.",
        examples=[
            "misslens evaluate scores.csv --label outcome --positive fraud",
            "misslens evaluate scores.csv --cost-fn 10 --choose cost --json",
            'misslens evaluate v2.csv --against v1.csv --require "recall>=90%"',
        ],
    )
    common_names = (*_COMMON_TO_ALL, "against", "require")
    common = parser.add_argument_group("common options")
    add_settings(common, common_names)
    common.add_argument("--json", action="store_true", help="print strict JSON")
    _add_source_and_settings(parser, already_added=common_names)
    return parser


def report_parser() -> Parser:
    parser = _EvaluatingParser(
        prog="misslens report",
        usage="%(prog)s [FILE | PROJECT] [options]",
        description="Write the evaluation as a PDF, as CSV files or as plots.",
        examples=[
            "misslens report scores.csv --threshold 0.8 --pdf report.pdf",
            "misslens report scores.misslens --with-cases --pdf report.pdf --csv tables",
        ],
    )
    common_names = (*_COMMON_TO_ALL, "conclusion")
    common = parser.add_argument_group("common options")
    common.add_argument("--pdf", type=typed_path, metavar="OUT.pdf", help="write the report as a PDF")
    common.add_argument("--csv", type=typed_path, metavar="OUT_FOLDER", help="write it as CSV files in this folder")
    common.add_argument("--plots", type=typed_path, metavar="OUT_FOLDER", help="write its plots as PNG, SVG and PDF")
    common.add_argument("--with-cases", action="store_true", help="include single cases, with their content")
    add_settings(common, common_names)
    _add_source_and_settings(parser, already_added=common_names)
    return parser


def _add_source_and_settings(parser: Parser, already_added: Sequence[str]) -> None:
    parser.add_argument("source", nargs="?", type=path_or_address, help=argparse.SUPPRESS)
    add_other_settings(parser, already_added)

    projects = parser.add_argument_group("projects")
    projects.add_argument(
        "--save-project", type=typed_path, metavar="P.misslens", help="store the settings as a project"
    )
    projects.add_argument("--run", default=argparse.SUPPRESS, metavar="NAME", help=_ABOUT_RUN)
    add_unset_option(projects)

    database = parser.add_argument_group("a database, with postgresql://user@host/database in place of FILE")
    add_table_option(database)
    add_connect_option(database)


class _Actions:
    """The actions of a command, each of which works on a project."""

    def __init__(self, command: Parser) -> None:
        self._command = command
        # argparse's own list of actions is ragged, so `add` writes one into the epilog.
        self._actions = command.add_subparsers(
            dest="action", metavar="ACTION", required=True, prog=command.prog, help=argparse.SUPPRESS
        )
        command.epilog = "actions, each with its own --help:"

    def add(self, name: str, arguments: str, summary: str, *examples: str) -> Parser:
        """`arguments` and each example are what follows the action's name."""
        self._command.epilog = f"{self._command.epilog}\n  {name:<8} {summary}"
        action = self._actions.add_parser(
            name,
            usage=f"%(prog)s {arguments}",
            description=f"{summary[0].upper()}{summary[1:]}.",
            examples=[f"{self._command.prog} {name} {example}" for example in examples],
        )
        action.add_argument("project", type=typed_path, metavar="PROJECT", help=argparse.SUPPRESS)
        return action


def reviews_parser() -> Parser:
    parser = Parser(
        prog="misslens reviews",
        usage="%(prog)s ACTION PROJECT ...",
        description="Exchange a project's reviews, causes and corrected labels.",
        examples=[
            "misslens reviews sheet fraud.misslens misses.xlsx",
            "misslens reviews import fraud.misslens misses.xlsx",
        ],
    )
    actions = _Actions(parser)

    def add_action(name: str, file: str, summary: str, example: str) -> Parser:
        action = actions.add(name, f"PROJECT {file} [options]", summary, f"fraud.misslens {example}")
        file_type = path_or_address if name == "locate" else typed_path
        action.add_argument("file", type=file_type, metavar=file, help=argparse.SUPPRESS)
        return action

    sheet = add_action("sheet", "OUT.xlsx|.csv", "write cases as a sheet to fill in", "alarms.xlsx --queue fp")
    queues = ("fn", "fp", "tp", "tn", "unlabelled", "disputed", "audit")
    about_queue = f"the cases to write: {', '.join(queues)} (default: fn, the misses)"
    sheet.add_argument("--queue", default="fn", choices=queues, metavar="NAME", help=about_queue)

    about_audit = "draw a sample of the unflagged, unlabelled cases"
    audit = add_action("audit", "OUT.xlsx|.csv", about_audit, "audit.xlsx --size 500")
    audit.add_argument("--size", type=int, default=300, metavar="N", help="cases to draw (default: 300)")
    audit.add_argument("--bands", type=int, default=1, metavar="N", help="score bands (default: 1)")

    sheet_import = add_action("import", "SHEET", "add the reviews in a sheet", "misses.xlsx")
    sheet_import.epilog = "A sheet needs the column id, and one of verdict, cause and note."
    merge = add_action("merge", "OTHER_PROJECT", "add the reviews in a colleague's project", "fraud-ana.misslens")

    cause = actions.add(
        "cause",
        "PROJECT NAME [options]",
        "make a cause, or set the conditions by which it tags errors",
        'fraud.misslens "large payments" --misses "amount>900"',
    )
    cause.add_argument("name", metavar="NAME", help=argparse.SUPPRESS)
    cause.add_argument("--misses", metavar="CONDITION", help='tag the misses that meet it; "" ends that')
    cause.add_argument("--false-alarms", metavar="CONDITION", help="the same for false alarms")

    labels = add_action("labels", "OUT.csv|.parquet", "write every row, with its label after review", "mended.csv")
    locate = add_action("locate", "FILE", "point the project to its data, after that has moved", "archive/may.csv")

    on_the_open_data = (sheet, audit, sheet_import, merge, cause, labels)
    for action in (*on_the_open_data, locate):
        action.add_argument("--run", metavar="NAME", help=_ABOUT_RUN)
    for action in on_the_open_data:
        add_connect_option(action)
    add_table_option(locate)
    return parser


def runs_parser() -> Parser:
    parser = Parser(
        prog="misslens runs",
        usage="%(prog)s ACTION PROJECT ...",
        description="Work on a project's runs. A run is one delivery of data.",
        examples=["misslens runs add fraud.misslens october.csv", "misslens runs list fraud.misslens"],
    )
    actions = _Actions(parser)

    add = actions.add(
        "add",
        "PROJECT FILE [options]",
        "add the next data, and say what changed",
        "fraud.misslens october.csv",
        "fraud.misslens october.csv --labels chargebacks-10.csv",
    )
    add.add_argument("file", type=path_or_address, metavar="FILE", help=argparse.SUPPRESS)
    common_names = ("labels", "incidents", "compare_file", "from_", "until", "renamed")
    common = add.add_argument_group("common options")
    common.add_argument("--name", metavar="NAME", help="the run's name (default: that of its file)")
    add_settings(common, common_names)
    add_unset_option(common)
    add_table_option(common)
    add_other_settings(add, common_names)

    listing = actions.add("list", "PROJECT [options]", "list the runs with their figures", "fraud.misslens")
    add_connect_option(listing)

    rename = actions.add("rename", "PROJECT NAME NEW_NAME", "rename a run", "fraud.misslens october 2025-10")
    rename.add_argument("name", metavar="NAME", help=argparse.SUPPRESS)
    rename.add_argument("new_name", metavar="NEW_NAME", help=argparse.SUPPRESS)

    remove = actions.add("remove", "PROJECT NAME", "remove a run; its reviews are kept", "fraud.misslens october")
    remove.add_argument("name", metavar="NAME", help=argparse.SUPPRESS)
    return parser


def cache_parser() -> Parser:
    parser = Parser(
        prog="misslens cache",
        usage="%(prog)s [clear | off | on]",
        description="Show the size and the folder of the cache, from which large projects open again.\n"
        "It holds values from their data.",
    )
    about_action = "clear empties it; off also stops its use, until on"
    parser.add_argument("action", nargs="?", choices=("clear", "off", "on"), metavar="ACTION", help=about_action)
    return parser
