"""Checks a built bundle on Linux: python3 packaging/smoke_test.py [dist/MissLens]

It needs Xvfb, xdotool and pdftotext. The bundle runs with an empty PATH, and a temporary folder for a home.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
ROOT = Path(__file__).resolve().parent.parent
FILES = ROOT / "tests" / "files"
# Each needs a part that the others do not: calamine, DuckDB's Parquet and JSON, gzip, and a text encoding.
FORMATS = ("scores.xlsx", "float32.parquet", "scores.jsonl", "scores.csv.gz", "excel-unicode.txt")
PATIENCE_SECONDS = 120


def expect(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {failure}")


def wait_for(what: str, look: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        expect(time.monotonic() < deadline, f"never saw {what}")
        time.sleep(0.02)
    return found


@contextmanager
def running(command: list[str | Path], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def virtual_display() -> Iterator[str]:
    command: list[str | Path] = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        number = server.stdout.readline().strip() if server.stdout else ""
        expect(number, "Xvfb did not start")
        yield f":{number}"


def check_report(pdf: Path, sheets: Path, counts: dict[str, int]) -> None:
    first_page = subprocess.check_output(["pdftotext", "-l", "1", pdf, "-"], text=True)
    with (sheets / "summary.csv").open(encoding="utf-8-sig", newline="") as summary:
        cells = {cell for line in csv.reader(summary) for cell in line}
    for name, count in counts.items():
        expect(f"{count:,}" in first_page and str(count) in cells, f"{pdf.name} or its CSV files lack {name} {count}")


class Trial:
    def __init__(self, bundle: Path, home: Path, display: str) -> None:
        self.program, self.samples = bundle / "misslens", bundle / "_internal/misslens/_resources/samples"
        self.home, self.display = home, display
        self.headless = {"HOME": str(home), "PATH": "", "LANG": "C.UTF-8"}

    def misslens(self, *arguments: str | Path) -> str:
        result = subprocess.run([self.program, *arguments], env=self.headless, capture_output=True, text=True)
        expect(result.returncode == 0, f"misslens {' '.join(map(str, arguments))}: {result.stderr}")
        return result.stdout

    def counts(self, *arguments: str | Path) -> dict[str, int]:
        """The counts that a report leads with: by incident, where there are incidents."""
        evaluation = json.loads(self.misslens("evaluate", *arguments, "--json"))
        return dict(evaluation.get("incidents", evaluation)["counts"])

    def xdotool(self, *arguments: str) -> str:
        environment = {**os.environ, "DISPLAY": self.display}
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True).stdout.strip()

    def focus(self, title: str) -> None:
        window = wait_for(f"a window named {title}", lambda: self.xdotool("search", "--onlyvisible", "--name", title))
        self.xdotool("windowfocus", "--sync", window.split()[0], "sleep", "0.5")

    def report(self, data: Path, *options: str) -> None:
        pdf, sheets = self.home / f"{data.name}.pdf", self.home / f"{data.name}-sheets"
        self.misslens("report", data, *options, "--pdf", pdf, "--csv", sheets, "--with-cases")
        counts = self.counts(data, *options)
        check_report(pdf, sheets, counts)
        print(f"ok  report from {data.name}: {counts}")

    def window(self, sample: dict[str, Any]) -> None:
        """Opens a sample, turns to every page, and exports."""
        data, options = self.samples / sample["file"], []
        for name, values in sample["options"].items():
            for value in values if isinstance(values, list) else [values]:
                options += [f"--{name.replace('_', '-')}", str(self.samples / value if name == "incidents" else value)]
        pdf, sheets = self.home / f"{data.stem}-report.pdf", self.home / f"{data.stem}-report"
        started = time.monotonic()
        with running([self.program, data, *options], env={**self.headless, "DISPLAY": self.display}) as process:

            def seconds_until(title: str) -> float:
                search = ("search", "--onlyvisible", "--name", title)
                wait_for(f"a window named {title}", lambda: process.poll() is not None or self.xdotool(*search))
                expect(process.poll() is None, f"the window for {data.name} ended with status {process.returncode}")
                return time.monotonic() - started

            # The title takes the file's name only once the data is open.
            shown, opened = seconds_until("MissLens"), seconds_until(data.name)
            self.focus(data.name)
            self.xdotool("key", "--delay", "700", *(f"ctrl+{page}" for page in range(1, 8)), "ctrl+e")
            self.focus("Export report")
            self.xdotool("key", "Return")
            wait_for("the exported report", lambda: pdf.exists() and (sheets / "summary.csv").exists())
            self.focus(data.name)
            self.xdotool("key", "ctrl+q")
            expect(process.wait(PATIENCE_SECONDS) == 0, f"the window ended with status {process.returncode}")
        check_report(pdf, sheets, self.counts(data, *options))
        print(f"ok  window on {data.name}: shown after {shown:.1f} s, data after {opened:.1f} s, report exported")


def main() -> None:
    bundle = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist" / "MissLens"
    expect((bundle / "misslens").exists(), f"{bundle} holds no bundle; build one with packaging/build_bundle.py")
    tools = all(map(shutil.which, ("Xvfb", "xdotool", "pdftotext")))
    expect(tools, "a tool is missing; on Debian or Ubuntu, install xvfb, xdotool and poppler-utils")
    size = sum(path.lstat().st_size for path in bundle.rglob("*") if not path.is_dir())
    print(f"{bundle}: {size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as home, virtual_display() as display:
        trial = Trial(bundle, Path(home), display)
        try:
            for sample in json.loads((trial.samples / "index.json").read_text(encoding="utf-8")):
                trial.window(sample)
            for name in FORMATS:
                trial.report(FILES / name)
            by_local_day = ("--time", "time", "--period", "day", "--timezone", "Asia/Tokyo")
            trial.report(
                trial.samples / "card-payments.csv",
                "--positive",
                "fraud",
                "--rest-negative",
                "--score",
                "score",
                *by_local_day,
            )
        finally:
            faults = "".join(log.read_text(encoding="utf-8") for log in Path(home).rglob("errors.log"))
            expect(not faults, f"MissLens logged an error:\n{faults}")
    print("The bundle works.")


if __name__ == "__main__":
    main()
