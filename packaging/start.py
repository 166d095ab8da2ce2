"""Set up MissLens if need be, then run it. Arguments are those of the `misslens` command."""

import sys

from environment import prepare, run

COMMANDS_WITHOUT_A_WINDOW = ("evaluate", "report", "reviews", "runs", "cache")


def main() -> None:
    arguments = sys.argv[1:]
    command = arguments[0] if arguments else None
    prepare(window=command not in COMMANDS_WITHOUT_A_WINDOW)
    exit_status = run("misslens", *arguments)
    sys.exit(exit_status)


if __name__ == "__main__":
    main()
