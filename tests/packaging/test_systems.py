"""What the set-up scripts make of the system that they run on."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path

import pytest

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
SYSTEMS = run_path(str(PACKAGING / "minimum_systems.py"))


@pytest.mark.parametrize(
    ("platform", "version", "need"),
    [
        ("win-amd64", "", None),
        ("win-arm64", "", "x64"),
        ("win32", "", "64-bit"),
        ("macosx-10.9-universal2", "13.6.1", "macOS 14 or later; this is 13.6.1"),
        ("macosx-10.9-universal2", "14.0", None),
        ("macosx-10.9-x86_64", "10.16", None),
        ("linux-x86_64", "2.34", None),
        ("linux-x86_64", "2.9", "glibc 2.34"),
        ("linux-x86_64", "", "another C library"),
        ("linux-aarch64", "2.36", "glibc 2.39"),
        ("linux-ppc64le", "2.40", "this is linux-ppc64le"),
    ],
)
def test_an_old_system_is_told_what_it_lacks(platform, version, need):
    told = SYSTEMS["unmet_need"](platform, version)
    assert told is None if need is None else need in told


@pytest.mark.skipif(sys.platform != "linux", reason="reads a Linux wheel's tag")
def test_the_stated_glibc_is_what_qt_needs():
    tag = re.search(r"manylinux_(\d+)_(\d+)_(\w+)", distribution("pyside6-essentials").read_text("WHEEL"))
    assert SYSTEMS["OLDEST_GLIBC_BY_PLATFORM"][f"linux-{tag[3]}"] == f"{tag[1]}.{tag[2]}"


def run_with_environment(code):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, "-c", f"import environment, pathlib, sys; {code}"]
    return subprocess.run(command, cwd=PACKAGING, env=variables, capture_output=True, text=True)


def test_nothing_is_set_up_on_an_old_system():
    old_system = "environment.unmet_need_here = lambda: 'more.'; del environment._fingerprint"
    result = run_with_environment(f"{old_system}; environment.prepare()")
    assert (result.returncode, result.stderr) == (1, "MissLens needs more.\n")


def test_the_package_is_found_when_python_skips_its_pth_file():
    locate = "import importlib.util; print(importlib.util.find_spec('misslens').origin)"
    result = run_with_environment(f"environment.run(sys.executable, '-S', '-c', {locate!r})")
    assert Path(result.stdout.strip()) == PACKAGING.parent / "desktop_app/misslens/__init__.py"
