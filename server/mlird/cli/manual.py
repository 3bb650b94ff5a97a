"""What `--help` says beside the options: the commands by job, and an example of each."""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Mapping

_EXAMPLES = {
    "Edit and check IR": (
        "serve --trust",
        "check test/ --format github",
        "format --check test/",
        "generic model.mlirbc",
        "emit --infer-shapes main.toy",
    ),
    "Debug a pass pipeline": (
        "passes dump.mlir --find arith.divf",
        "diff dump.mlir --section 12",
        "compare good.mlir bad.mlir",
        "trace dump.mlir:120",
    ),
    "Work on lit tests": ("test --trust test/fold.mlir:40", "checks --trust --write test/fold.mlir"),
    "See a program, and cut it down": (
        "stats model.mlir --top 20",
        "graph model.mlir:120 | dot -Tsvg > graph.svg",
        "slice model.mlir:120 --depth 3",
        "reduce big.mlir --output small.mlir -- mlir-opt --canonicalize {}",
        "strip model.mlir > light.mlir",
    ),
    "Change a dialect": ("rename pix.blur pix.smooth --check", "dialects --unused"),
}
_WIDTH = 100


def add_manual(parser: argparse.ArgumentParser, commands: Mapping[str, argparse.ArgumentParser]) -> None:
    """Each parser's description is its summary so far, and its epilog tells its exit status."""
    lines = [parser.description or ""]
    for job, examples in _EXAMPLES.items():
        lines += ["", f"{job}:"]
        for example in examples:
            if (command := commands.get(name := example.partition(" ")[0])) is None:
                continue
            lines.append(f"  {name:10}{command.description}")
            command.epilog = f"example:\n  mlird {example}\n\n{textwrap.fill(command.epilog or '', _WIDTH)}"
            command.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.description = "\n".join([*lines, "", "'mlird COMMAND --help' has its options and an example."])
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
