"""Times mlird on real and on generated files, beside LLVM's server. It needs Linux and `mlir-opt-22`.

Run it from the project's root: `python tests/benchmark`. docs/performance.md explains each figure.
"""

import argparse
import random
import shlex
import shutil
import sys
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmark.endurance import print_endurance
from benchmark.survey import print_survey
from benchmark.timing import measure
from benchmark.workloads import UNREADABLE_BY_PEER, WORKLOADS
from support.lsp_client import MLIRD

NAMES = [*WORKLOADS, "survey", "endurance"]


def main():
    parser = argparse.ArgumentParser(prog="python tests/benchmark", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--server", type=shlex.split, default=MLIRD, help="default: the mlird of this Python")
    parser.add_argument("--peer", default=shutil.which("mlir-lsp-server-22"), help="an empty value means none")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(NAMES):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    for name in options.workloads or NAMES:
        if name == "endurance":
            print_endurance(options.server)
        elif name == "survey":
            print_survey(options.server)
        else:
            print_timings(name, options)


def print_timings(name, options):
    text = WORKLOADS[name](random.Random(0))
    language = "toy" if name.startswith("toy") else "mlir"
    commands = [options.server, *([[options.peer]] if options.peer and name not in UNREADABLE_BY_PEER else [])]
    runs = [[measure(command, text, language) for command in commands] for _ in range(options.runs)]
    title = f"{name}: {len(text.splitlines()):,} lines, {len(text) / 1e6:.1f} MB"
    print(f"\n{title:44}{'mlird':>9}{'peer':>9}{'ratio':>8}")
    for figure in runs[0][0]:
        print_row(
            figure, [median(run[figure] for run in side) for side in zip(*runs, strict=True) if figure in side[0]]
        )


def print_row(figure, values):
    label = f"{figure} ({'MB' if figure == 'memory' else 'ms'})"
    ratio = f"{values[0] / values[1]:8.3f}" if len(values) == 2 else ""
    print(f"  {label:42}{''.join(f'{value:9.1f}' for value in values)}{ratio}", flush=True)


if __name__ == "__main__":
    main()
