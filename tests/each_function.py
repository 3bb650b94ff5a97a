"""Updates, and then replaces, the CHECK lines of each function of passing tests in turn. They must still pass.

It needs the yardstick's folder on PYTHONPATH.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

from repair import PLAIN_RUN, passes
from tally import cases, options, report, run

MOST_FUNCTIONS = 6


def checks(text, path):
    runs = re.findall(r"// *RUN:(.*)", text)
    path.write_text(text)
    if not runs or not all(map(PLAIN_RUN.fullmatch, runs)) or not passes(path, runs):
        return
    for name, flags in (("updated", []), ("replaced", ["--replace"])):
        for index in range(min(len(heads(text)), MOST_FUNCTIONS)):
            done = run("mlird", "checks", "--write", "--trust", *flags, f"{path}:{heads(path.read_text())[index]}")
            yield f"{name}/accepted", done.returncode == 0
            yield f"{name}/passes", done.returncode < 2 and passes(path, runs)


def heads(text):
    return [number for number, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\w+\.func ", line)]


if __name__ == "__main__":
    arguments = options(__doc__, "lit.jsonl").parse_args()
    os.environ["PATH"] += os.pathsep + "/usr/lib/llvm-22/bin"
    with tempfile.TemporaryDirectory() as folder:
        tests = (case for case in cases(arguments) if case["kind"] == "as-written")
        found = ((case["id"], each) for case in tests for each in checks(case["text"], Path(folder, "test.mlir")))
        sys.exit(report(found, arguments.need))
