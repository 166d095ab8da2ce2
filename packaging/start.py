"""Set up MissLens if need be, then run it. Arguments are those of the `misslens` command."""

import sys

from environment import prepare, run

if __name__ == "__main__":
    prepare(window=sys.argv[1:2] not in (["evaluate"], ["report"], ["reviews"]))
    sys.exit(run("misslens", *sys.argv[1:]))
