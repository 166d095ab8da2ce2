"""Set up MissLens if need be, then run the linters and the tests. Arguments go to pytest."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import debian_packages
from environment import PROGRAMS, ROOT, prepare, run

LINTERS = {
    "lint": ["ruff", "check", "."],
    "format": ["ruff", "format", "--check", "."],
    "types": ["mypy"],
    "imports": ["lint-imports"],
}
# One worker more than a small machine has cores, because the window's tests often wait.
TESTS = ["pytest", "-q", "-n", "3", "--dist", "worksteal", *sys.argv[1:]]


def run_linters() -> "dict[str, subprocess.CompletedProcess[str]]":
    """Their output is kept, since the tests are printing meanwhile."""
    results = {}
    for name, (program, *arguments) in LINTERS.items():
        command = [str(PROGRAMS / program), *arguments]
        results[name] = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace", check=False)
    return results


def main() -> None:
    prepare("test")
    if debian_packages.provide_postgres() or debian_packages.installs_unasked():
        os.environ["MISSLENS_TESTS_NEED_POSTGRES"] = "1"
    else:
        print("The tests of databases are skipped unless PostgreSQL's initdb is on the PATH.", file=sys.stderr)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # The workers already fill the cores, and OpenBLAS's idle threads spin.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Many tests start the program anew, and each would compile all of it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with ThreadPoolExecutor() as pool:
        linting = pool.submit(run_linters)
        failed_checks = ["tests"] if run(*TESTS, cwd=ROOT) != 0 else []
    for name, result in linting.result().items():
        print(result.stdout + result.stderr, end="")
        if result.returncode != 0:
            failed_checks.append(name)
    if failed_checks:
        sys.exit(f"Failed: {', '.join(failed_checks)}")


if __name__ == "__main__":
    main()
