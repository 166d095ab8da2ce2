"""Splits a copied command as the system's shell does."""

import json
import os
import shlex
import subprocess
import sys


def split_command(command):
    if os.name != "nt":
        return shlex.split(command)
    echo = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    return json.loads(subprocess.check_output(f"{echo} {command}", shell=True, stdin=subprocess.DEVNULL))
