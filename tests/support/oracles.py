"""Finds the programs that tests compare with. One of a version that the tests can't use counts as missing."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

_PINS = dict(line.split("==") for line in (Path(__file__).parents[1] / "oracles.txt").read_text().split())
_PRINT_VERSION = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"


def version_of(*command, env=None):
    """The dotted number at the start of a line, or after its first word. Empty if the command fails or hangs."""
    try:
        output = subprocess.check_output(command, stdin=subprocess.DEVNULL, env=env, text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ()
    found = re.search(r"(?m)^(?:\w+ v?)?(\d+(?:\.\d+)+)", output)
    return tuple(map(int, found[1].split("."))) if found else ()


@cache
def python_with(*packages):
    """`MLIRD_ORACLE_PYTHON`, if it has these packages as `oracles.txt` pins them."""
    python = os.environ.get("MLIRD_ORACLE_PYTHON")
    return python if python and all(_is_pinned(python, each) for each in packages) else None


@cache
def iree_opt():
    """It tells only its LLVM's major version, which hundreds of IREE's builds share. So its Python is asked."""
    return shutil.which("iree-opt", path=Path(python).parent) if (python := python_with("iree-base-compiler")) else None


def _is_pinned(python, package):
    return ".".join(map(str, version_of(python, "-c", _PRINT_VERSION, package))) == _PINS[package]
