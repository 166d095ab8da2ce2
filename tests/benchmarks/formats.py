"""The benchmark's table of files that are not one clean CSV, on a fifth of the rows."""

from tests.benchmarks.files import ensure_part_of, ensure_with_footer
from tests.benchmarks.measuring import EVALUATE_COMMAND, print_row

FOOTER_TARGET = 1.5
JSON_LINES_TARGET = 3
LABELS_FILE_TARGET = 3


def command_line(benchmark):
    clean = benchmark.score_file(scale=0.2)
    scores = ensure_part_of(clean, "scores.csv", "SELECT * EXCLUDE (label) FROM cases")

    def with_labels(name, clause=""):
        labels = ensure_part_of(clean, name, f"SELECT id, label FROM cases {clause}")
        return [scores, "--labels", labels, "--id", "id"]

    variants = [
        ("one footer line", FOOTER_TARGET, [ensure_with_footer(clean, "footer.csv", "End of report\n")]),
        ("a row of totals", FOOTER_TARGET, [ensure_with_footer(clean, "total.csv", "Total,,,20000,,,\n")]),
        ("JSON Lines", JSON_LINES_TARGET, [ensure_part_of(clean, "lines.jsonl", "FROM cases")]),
        ("labels in a second file", LABELS_FILE_TARGET, with_labels("labels.csv")),
        ("the same, shuffled", LABELS_FILE_TARGET, with_labels("shuffled.csv", "ORDER BY hash(id)")),
        (
            "the positives only",
            LABELS_FILE_TARGET,
            [*with_labels("positives.csv", "WHERE label = 1"), "--unlisted", "negative"],
        ),
    ]
    commands = [[*EVALUATE_COMMAND, *arguments] for _, _, arguments in variants]
    plain, *results = benchmark.measure_commands([*EVALUATE_COMMAND, clean], *commands)
    print_row("clean CSV", plain)
    for (name, target, _), result in zip(variants, results, strict=True):
        print_row(name, f"{result}; {result.seconds / plain.seconds:.2f}x clean CSV (target: {target}x)")
