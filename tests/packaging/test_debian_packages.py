"""Providing PostgreSQL on a machine that lacks it. Every command is recorded, and none is run."""

import importlib.util
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "debian_packages.py"
STEPS = [
    "apt-get update -qq",
    "apt-get install -y --no-install-recommends -qq postgresql-common",
    "pg_conftool /etc/postgresql-common/createcluster.conf set create_main_cluster false",
    "apt-get install -y --no-install-recommends -qq postgresql",
    "pg_conftool /etc/postgresql-common/createcluster.conf remove create_main_cluster",
]


@pytest.mark.parametrize(
    ("is_root", "agrees", "prefix"), [(True, False, ""), (False, True, "sudo "), (False, False, None)]
)
def test_postgres_comes_without_a_cluster_and_sudo_waits_for_a_yes(monkeypatch, tmp_path, is_root, agrees, prefix):
    spec = importlib.util.spec_from_file_location("debian_packages", SCRIPT)
    packages = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(packages)
    commands = []
    packages._POSTGRES_FOLDER = tmp_path
    packages._is_root = lambda: is_root
    packages._user_agrees = lambda: agrees
    monkeypatch.setattr("shutil.which", lambda program: program)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 1, ""))
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(" ".join(command)) or 0)

    assert packages.provide_postgres() == (prefix is not None)
    expected = [] if prefix is None else [f"{prefix}env DEBIAN_FRONTEND=noninteractive {step}" for step in STEPS]
    assert commands == expected
