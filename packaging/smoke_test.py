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
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_BUNDLE = ROOT / "dist" / "MissLens"
TEST_FILES = ROOT / "tests" / "files"
# Each needs a component that the others do not: calamine, DuckDB's Parquet and JSON, gzip, and a text encoding.
ONE_FILE_PER_FORMAT = ("scores.xlsx", "float32.parquet", "scores.jsonl", "scores.csv.gz", "excel-unicode.txt")
REQUIRED_TOOLS = ("Xvfb", "xdotool", "pdftotext")
LICENCES = "_internal/misslens/_resources/licences"
# One of each origin: a kept text, a kept notice, Python, a wheel, what a wheel has built in, a font and the system.
WORDS_BY_LICENCE_FILE = {
    "texts/LGPL-3.0-only.txt": "GNU LESSER GENERAL PUBLIC LICENSE",
    "pyside6-essentials-*.txt": "ICU License",
    "python-3*.txt": "PYTHON SOFTWARE FOUNDATION LICENSE",
    "numpy-*.txt": "OpenBLAS",
    "typst-*.txt": "SPDX: MIT",
    "fonts.txt": "SIL Open Font License",
    "libglib2.0-*.txt": "apt-get source",
}
PAGE_COUNT = 8
TIMEOUT_SECONDS = 120
POLL_SECONDS = 0.02


def expect(condition: object, failure_message: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure_message}")


def wait_for(description: str, poll: Callable[[], Result]) -> Result:
    """Returns the first true result of `poll`, or fails after the timeout."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        result = poll()
        if result:
            return result
        expect(time.monotonic() < deadline, f"never saw {description}")
        time.sleep(POLL_SECONDS)


@contextmanager
def running(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Starts a process, and ends it after the block."""
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def virtual_display() -> Iterator[str]:
    """Starts an X server, and yields its value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        display_number = server.stdout.readline().strip()
        expect(display_number, "Xvfb did not start")
        yield f":{display_number}"


def read_cells(path: Path) -> set[str]:
    cells = set()
    with path.open(encoding="utf-8-sig", newline="") as stream:
        for row in csv.reader(stream):
            cells.update(row)
    return cells


def leading_counts(evaluation: dict[str, Any]) -> dict[str, int]:
    """The counts that a report leads with: by incident, where there are incidents."""
    return dict(evaluation.get("incidents", evaluation)["counts"])


def expect_figures_on_page_one(pdf: Path, evaluation: dict[str, Any]) -> None:
    """A search has its nDCG there, and no matrix."""
    if "retrieval" in evaluation:
        figures = {"nDCG": f"{evaluation['retrieval']['ndcg_at_top']:.3f}"}
    else:
        figures = {name: f"{count:,}" for name, count in leading_counts(evaluation).items()}
    text = subprocess.check_output(["pdftotext", "-l", "1", pdf, "-"], text=True)
    for name, figure in figures.items():
        expect(figure in text, f"{pdf.name} lacks {name} {figure}")


def expect_counts_in_csv(csv_folder: Path, counts: dict[str, int]) -> None:
    summary_cells = read_cells(csv_folder / "summary.csv")
    for name, count in counts.items():
        expect(str(count) in summary_cells, f"{csv_folder.name} lacks {name} {count}")


def expect_licences(folder: Path) -> None:
    for pattern, words in WORDS_BY_LICENCE_FILE.items():
        texts = [file.read_text(encoding="utf-8") for file in folder.glob(pattern)]
        expect(any(words in text for text in texts), f"{folder} has no {pattern} that says {words}")
    print(f"ok  licences of {len(list(folder.glob('*.txt'))) - 1} libraries")


class Desktop:
    """Finds windows and presses keys on an X display."""

    def __init__(self, display: str) -> None:
        self.display = display

    def xdotool(self, *arguments: str) -> str:
        environment = {**os.environ, "DISPLAY": self.display}
        result = subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True)
        return result.stdout.strip()

    def find_windows(self, title: str) -> list[str]:
        return self.xdotool("search", "--onlyvisible", "--name", title).split()

    def focus(self, title: str) -> None:
        window_ids = wait_for(f"a window named {title}", lambda: self.find_windows(title))
        self.xdotool("windowfocus", "--sync", window_ids[0], "sleep", "0.5")


class BundleTester:
    """Runs a bundle's program as a user without Python would, and checks what it produces."""

    def __init__(self, bundle: Path, home: Path, desktop: Desktop) -> None:
        self.program = bundle / "misslens"
        self.samples_folder = bundle / "_internal/misslens/_resources/samples"
        self.home = home
        self.desktop = desktop
        self.headless_environment = {"HOME": str(home), "PATH": "", "LANG": "C.UTF-8"}

    def check_everything(self) -> None:
        index_text = (self.samples_folder / "index.json").read_text(encoding="utf-8")
        for sample in json.loads(index_text):
            self.check_window(sample)
        for name in ONE_FILE_PER_FORMAT:
            self.check_report_command(TEST_FILES / name)
        # This one needs the bundle's time zone data.
        roles = ("--positive", "fraud", "--rest-negative", "--score", "score")
        by_local_day = ("--time", "time", "--period", "day", "--timezone", "Asia/Tokyo")
        self.check_report_command(self.samples_folder / "card-payments.csv", *roles, *by_local_day)

    def check_report_command(self, data: Path, *options: str) -> None:
        pdf = self.home / f"{data.name}.pdf"
        csv_folder = self.home / f"{data.name}-sheets"
        self._run_command("report", data, *options, "--pdf", pdf, "--csv", csv_folder, "--with-cases")
        evaluation = self._evaluate(data, *options)
        expect_figures_on_page_one(pdf, evaluation)
        counts = leading_counts(evaluation)
        expect_counts_in_csv(csv_folder, counts)
        print(f"ok  report from {data.name}: {counts}")

    def check_window(self, sample: dict[str, Any]) -> None:
        """Opens a sample from the index, turns to every page, exports the report and quits."""
        data = self.samples_folder / sample["file"]
        options = self._command_line_options(sample["options"])
        pdf = self.home / f"{data.stem}-report.pdf"
        environment = {**self.headless_environment, "DISPLAY": self.desktop.display}

        start_time = time.monotonic()
        with running([self.program, data, *options], env=environment) as process:
            self._wait_for_window("MissLens", process, data)
            seconds_to_show = time.monotonic() - start_time
            # The title takes the file's name only once the data is open.
            self._wait_for_window(data.name, process, data)
            seconds_to_open = time.monotonic() - start_time

            self._visit_every_page_and_export(data.name)
            wait_for("the exported report", pdf.exists)

            self.desktop.focus(data.name)
            self.desktop.xdotool("key", "ctrl+q")
            exit_status = process.wait(TIMEOUT_SECONDS)
            expect(exit_status == 0, f"the window ended with status {exit_status}")

        expect_figures_on_page_one(pdf, self._evaluate(data, *options))
        timings = f"shown after {seconds_to_show:.1f} s, data after {seconds_to_open:.1f} s"
        print(f"ok  window on {data.name}: {timings}, report exported")

    def _wait_for_window(self, title: str, process: subprocess.Popen[str], data: Path) -> None:
        def has_ended() -> bool:
            return process.poll() is not None

        wait_for(f"a window named {title}", lambda: has_ended() or self.desktop.find_windows(title))
        expect(not has_ended(), f"the window for {data.name} ended with status {process.returncode}")

    def _visit_every_page_and_export(self, window_title: str) -> None:
        page_shortcuts = [f"ctrl+{page}" for page in range(1, PAGE_COUNT + 1)]
        self.desktop.focus(window_title)
        self.desktop.xdotool("key", "--delay", "700", *page_shortcuts)
        # Held as long as those, the E would repeat into the conclusion.
        self.desktop.xdotool("key", "ctrl+e")
        self.desktop.focus("Export report")
        self.desktop.xdotool("key", "Return")

    def _command_line_options(self, sample_options: dict[str, Any]) -> list[str]:
        arguments = []
        for name, setting in sample_options.items():
            flag = f"--{name.replace('_', '-')}"
            values = setting if isinstance(setting, list) else [setting]
            for value in values:
                file = self.samples_folder / str(value)
                arguments += [flag, str(file if file.is_file() else value)]
        return arguments

    def _run_command(self, *arguments: str | Path) -> str:
        command = [self.program, *arguments]
        result = subprocess.run(command, env=self.headless_environment, capture_output=True, text=True)
        command_line = " ".join(str(argument) for argument in arguments)
        expect(result.returncode == 0, f"misslens {command_line}: {result.stderr}")
        return result.stdout

    def _evaluate(self, *arguments: str | Path) -> dict[str, Any]:
        return dict(json.loads(self._run_command("evaluate", *arguments, "--json")))


def expect_no_logged_errors(home: Path) -> None:
    log_text = "".join(log.read_text(encoding="utf-8") for log in home.rglob("errors.log"))
    expect(not log_text, f"MissLens logged an error:\n{log_text}")


def main() -> None:
    bundle = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else DEFAULT_BUNDLE
    expect((bundle / "misslens").exists(), f"{bundle} holds no bundle; build one with packaging/build_bundle.py")
    has_tools = all(shutil.which(tool) for tool in REQUIRED_TOOLS)
    expect(has_tools, "a tool is missing; on Debian or Ubuntu, install xvfb, xdotool and poppler-utils")

    size_in_bytes = sum(path.lstat().st_size for path in bundle.rglob("*") if not path.is_dir())
    print(f"{bundle}: {size_in_bytes / 1e6:.0f} MB")
    expect_licences(bundle / LICENCES)

    with tempfile.TemporaryDirectory() as home_name, virtual_display() as display:
        home = Path(home_name)
        tester = BundleTester(bundle, home, Desktop(display))
        try:
            tester.check_everything()
        finally:
            expect_no_logged_errors(home)
    print("The bundle works.")


if __name__ == "__main__":
    main()
