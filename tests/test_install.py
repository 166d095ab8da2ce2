"""The wheel, and the scripts that set up a checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfReader

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_resource(unpacked):
    assert files_in(unpacked / "misslens/_resources") == files_in(ROOT / "resources")
    assert (unpacked / "misslens/py.typed").exists()


def test_the_wheel_writes_a_report_outside_the_checkout(unpacked, tmp_path):
    def python(*arguments):
        own = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"), str(tmp_path))
        environment = {**os.environ, **own, "PYTHONPATH": str(unpacked)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    sample = python("-c", "from misslens.resources import resource; print(resource('samples/rare-events.csv'))").strip()
    assert Path(sample).is_relative_to(unpacked)
    counts = json.loads(python("-m", "misslens", "evaluate", sample, "--threshold", "0.5", "--json"))["counts"]
    assert (counts["tp"], counts["fp"]) == (8, 92)
    python("-m", "misslens", "report", sample, "--threshold", "0.5", "--pdf", "report.pdf", "--csv", "sheets")
    assert "9,898" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    assert "9898" in (tmp_path / "sheets/summary.csv").read_text(encoding="utf-8")


def test_every_dependency_is_pinned_by_version_alone():
    pins = [line for line in (ROOT / "packaging/pinned.txt").read_text().splitlines() if not line.startswith("#")]
    assert [pin for pin in pins if not re.fullmatch(r"[\w.-]+==[\w.]+", pin)] == []
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    needed = {re.match(r"[\w-]+", requirement)[0] for group in groups for requirement in group}
    assert needed <= {pin.partition("==")[0].lower().replace("_", "-") for pin in pins}


# The real set-up code and real folders, but programs that only note how they were called.
SETTING_UP = """
import os, sys, venv
from pathlib import Path
import environment

def create(folder, **_):
    print("create")
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    scripts = {
        "pip": f'echo "pip 25 from {folder}/lib/pip"',
        "python": 'echo "$@"; exit $PIP_STATUS',
        "misslens": "",
    }
    for name, script in scripts.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\\n{script}\\n")
        (folder / "bin" / name).chmod(0o755)

venv.create = create
environment.debian_packages.provide = lambda *_: True
environment.prepare(*sys.argv[1:])
"""


@pytest.fixture
def checkout(tmp_path):
    if os.name == "nt":
        pytest.skip("the stand-in programs are shell scripts")
    shutil.copytree(ROOT / "packaging", tmp_path / "checkout/packaging")
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "checkout")
    return tmp_path / "checkout"


def set_up(checkout, *extras, pip_status=0):
    command, environment = [sys.executable, "-c", SETTING_UP, *extras], {**os.environ, "PIP_STATUS": str(pip_status)}
    result = subprocess.run(command, cwd=checkout / "packaging", env=environment, capture_output=True, text=True)
    assert result.returncode == pip_status, result.stderr
    return result.stdout


def test_set_up_happens_once(checkout):
    assert "create" in set_up(checkout, "test")
    assert set_up(checkout, "test") == set_up(checkout) == ""


def test_new_pins_are_installed_into_the_same_environment(checkout):
    set_up(checkout)
    (checkout / "packaging/pinned.txt").write_text("numpy==2.2.0\n")
    done = set_up(checkout)
    assert "--constraint" in done
    assert "create" not in done


def test_an_unfinished_set_up_is_installed_over(checkout):
    assert "--ignore-installed" not in set_up(checkout, pip_status=1).split("--constraint")[0]
    assert "--ignore-installed" in set_up(checkout)
    assert set_up(checkout) == ""


def test_the_app_still_starts_after_the_test_tools_failed_to_install(checkout):
    set_up(checkout)
    set_up(checkout, "test", pip_status=1)
    assert set_up(checkout) == ""
    assert ".[test]" in set_up(checkout, "test")


def test_a_moved_checkout_gets_a_new_environment(checkout):
    set_up(checkout, "test")
    moved = checkout.rename(checkout.with_name("moved [here]"))
    assert "create" in set_up(moved)
    assert ".[test]" in set_up(moved, "test")
