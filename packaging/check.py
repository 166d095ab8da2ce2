"""Set up MissLens if need be, then run the linters and the tests. Arguments go to pytest."""

import os
import sys

from environment import ROOT, prepare, run

CHECKS = {
    "lint": ["ruff", "check", "."],
    "format": ["ruff", "format", "--check", "."],
    "types": ["mypy"],
    "imports": ["lint-imports"],
    "tests": ["pytest", "-q", "-n", "2", *sys.argv[1:]],
}

if __name__ == "__main__":
    prepare("test")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    failed = [name for name, command in CHECKS.items() if run(*command, cwd=ROOT)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
