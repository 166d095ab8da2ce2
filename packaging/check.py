"""Set up MissLens if need be, then run the linters and the tests. Arguments go to pytest."""

import os
import sys

from environment import ROOT, prepare, run

CHECKS = {
    "lint": ["ruff", "check", "."],
    "format": ["ruff", "format", "--check", "."],
    "types": ["mypy"],
    "imports": ["lint-imports"],
    "tests": ["pytest", "-q", "-n", "3", "--dist", "worksteal", *sys.argv[1:]],
}


def main() -> None:
    prepare("test")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # Many tests start the program anew, and each would compile all of it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    failed_checks = []
    for name, command in CHECKS.items():
        exit_status = run(*command, cwd=ROOT)
        if exit_status != 0:
            failed_checks.append(name)
    if failed_checks:
        sys.exit(f"Failed: {', '.join(failed_checks)}")


if __name__ == "__main__":
    main()
