"""Set up MissLens if need be, then run the linters and the tests. Arguments go to pytest."""

import sys

from environment import ROOT, prepare, run

CHECKS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["pytest", "-q", "-n", "2", *sys.argv[1:]],
]

if __name__ == "__main__":
    prepare("test")
    failed = [" ".join(check[:2]) for check in CHECKS if run(*check, cwd=ROOT)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
