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

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build_command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build_command, cwd=ROOT, check=True)
    wheel_path = next(folder.glob("*.whl"))
    with zipfile.ZipFile(wheel_path) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_resource(unpacked_wheel):
    assert files_in(unpacked_wheel / "misslens/_resources") == files_in(ROOT / "resources")
    assert (unpacked_wheel / "misslens/py.typed").exists()


def test_the_wheel_writes_a_report_outside_the_checkout(unpacked_wheel, tmp_path):
    user_folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"), str(tmp_path))
    environment = {**os.environ, **user_folders, "PYTHONPATH": str(unpacked_wheel)}

    def run_python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    print_sample_path = "from misslens.resources import resource; print(resource('samples/rare-events.csv'))"
    sample = run_python("-c", print_sample_path).strip()
    assert Path(sample).is_relative_to(unpacked_wheel)

    json_text = run_python("-m", "misslens", "evaluate", sample, "--threshold", "0.5", "--json")
    counts = json.loads(json_text)["counts"]
    assert counts["tp"] == 8
    assert counts["fp"] == 92

    run_python("-m", "misslens", "report", sample, "--threshold", "0.5", "--pdf", "report.pdf", "--csv", "sheets")
    first_page = PdfReader(tmp_path / "report.pdf").pages[0]
    assert "9,898" in first_page.extract_text()
    assert "9898" in (tmp_path / "sheets/summary.csv").read_text(encoding="utf-8")


def required_package_names():
    """The packages that pyproject.toml asks for, including those of the extras."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = list(project["dependencies"])
    for extra_requirements in project["optional-dependencies"].values():
        requirements += extra_requirements
    # One extra asks for another.
    return {re.match(r"[\w-]+", requirement).group() for requirement in requirements} - {project["name"]}


def pinned_package_name(pin):
    name, _version = pin.split("==")
    return name.lower().replace("_", "-")


def test_every_dependency_is_pinned_by_version_alone():
    lines = (ROOT / "packaging/pinned.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    for pin in pins:
        assert re.fullmatch(r"[\w.-]+==[\w.]+", pin)
    assert required_package_names() <= {pinned_package_name(pin) for pin in pins}


# The real set-up code and real folders, but programs that only print how they were called.
SET_UP_SCRIPT = """
import sys, venv
import environment

def create_stand_in_venv(folder, **_):
    print("create")
    programs = folder / "bin"
    programs.mkdir(parents=True, exist_ok=True)
    scripts = {
        "pip": f'echo "pip 25 from {folder}/lib/pip"',
        "python": 'echo "$@"; exit $PIP_STATUS',
        "misslens": "",
    }
    for name, script in scripts.items():
        program = programs / name
        program.write_text(f"#!/bin/sh\\n{script}\\n")
        program.chmod(0o755)

venv.create = create_stand_in_venv
environment.debian_packages.provide = lambda *_: True
environment.prepare(*sys.argv[1:])
"""


@pytest.fixture
def checkout(tmp_path):
    """A copy of as much of the checkout as setting up needs."""
    if os.name == "nt":
        pytest.skip("the stand-in programs are shell scripts")
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "packaging", folder / "packaging")
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def set_up(checkout, *extras, pip_status=0):
    """Returns what the stand-ins printed: "create" for a new environment, and the arguments of each pip install."""
    command = [sys.executable, "-c", SET_UP_SCRIPT, *extras]
    environment = {**os.environ, "PIP_STATUS": str(pip_status)}
    result = subprocess.run(command, cwd=checkout / "packaging", env=environment, capture_output=True, text=True)
    assert result.returncode == pip_status, result.stderr
    return result.stdout


def test_set_up_happens_once(checkout):
    assert "create" in set_up(checkout, "test")
    assert set_up(checkout, "test") == ""
    assert set_up(checkout) == ""


def test_new_pins_are_installed_into_the_same_environment(checkout):
    set_up(checkout)
    (checkout / "packaging/pinned.txt").write_text("numpy==2.2.0\n")
    output = set_up(checkout)
    assert "--constraint" in output
    assert "create" not in output


def test_an_unfinished_set_up_is_installed_over(checkout):
    failed_output = set_up(checkout, pip_status=1)
    first_attempt = failed_output.split("--constraint")[0]
    assert "--ignore-installed" not in first_attempt
    assert "--ignore-installed" in set_up(checkout)
    assert set_up(checkout) == ""


def test_the_app_still_starts_after_the_test_tools_failed_to_install(checkout):
    set_up(checkout)
    set_up(checkout, "test", pip_status=1)
    assert set_up(checkout) == ""
    assert ".[test]" in set_up(checkout, "test")


def test_a_moved_checkout_gets_a_new_environment(checkout):
    set_up(checkout, "test")
    moved_checkout = checkout.rename(checkout.with_name("moved [here]"))
    assert "create" in set_up(moved_checkout)
    assert ".[test]" in set_up(moved_checkout, "test")
