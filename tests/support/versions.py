"""Asks other versions of MLIR than the catalog's."""

import shutil
import subprocess

from support.mlir import analyse
from support.oracles import iree_opt

NEWER = iree_opt()
OLDER = shutil.which("mlir-opt-19")


def told(source):
    analysis = analyse(source)
    found = [each for each in analysis.diagnostics() if not each.faded and each.code != "unknown-dialect"]
    return [(each.severity, each.code, analysis.buffer.slice(each.start, each.end)) for each in found]


def accepts(tool, text):
    return subprocess.run([tool], input=text, capture_output=True, text=True).returncode == 0
