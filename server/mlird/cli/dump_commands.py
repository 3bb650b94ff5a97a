"""The arguments of `passes`, `diff`, `compare` and `trace`, and the way into each."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_DUMP = "a file with banners, a folder of such files, several files in order, or - for standard input"
_AS_FOR_DIFF = "exit status: 0 if nothing differs, 1 if something does, 2 if that can't be told"


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    passes = add_command("passes", "list the failures and the sections of a pass dump, and what each pass changed")
    passes.add_argument("dump", nargs="+", metavar="DUMP", help=_DUMP)
    passes.add_argument("--changed", action="store_true", help="hide the passes that are known to have changed nothing")
    instead = passes.add_mutually_exclusive_group()
    instead.add_argument("--find", metavar="TEXT", help="tell where an op name, type or attribute comes and goes")
    instead.add_argument("--show", type=int, metavar="N", help="print section N as input for an *-opt tool")
    instead.add_argument("--input", type=int, metavar="N", help="likewise, the IR that the pass of section N was given")

    diff = add_command("diff", "compare two files, or show what one pass changed, whatever the values are called")
    diff.add_argument("dump", nargs="+", metavar="FILE", help="OLD and NEW; with --section, the dump")
    diff.add_argument("--section", type=int, metavar="N", help="show what the pass of section N changed")

    compare = add_command("compare", "find the pass at which two runs of a compiler part")
    for name in ("old", "new"):
        compare.add_argument(name, metavar=name.upper(), help="a dump, or a folder of dumps, phases or cached kernels")
    for command in (diff, compare):
        command.add_argument("-U", "--unified", type=int, default=3, metavar="N", help="lines of context; 3 by default")
        summary = "by default on a terminal"
        command.add_argument("--color", choices=["auto", "always", "never"], default="auto", help=summary)
        command.epilog = _AS_FOR_DIFF

    trace = add_command("trace", "follow an op through a pass dump")
    trace.add_argument("place", metavar="FILE:LINE", help="the op")
    trace.add_argument("dump", nargs="*", metavar="DUMP", help="the folder or the files, if FILE is only one of them")

    for command in (passes, trace):
        command.epilog = "exit status: 0 if all is well, 2 if the command could not run"
    for command in (passes, diff, compare, trace):
        command.add_argument("--format", choices=["text", "json"], default="text", help="the form of the report")


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    from mlird.cli.report import printable
    from mlird.tasks.threads import call_deep
    from mlird.text.diagnostics import Refusal

    def command() -> int:
        if arguments.command == "diff":
            from mlird.cli.diff import diff

            return diff(arguments, workspace)
        if arguments.command == "compare":
            from mlird.cli.compare import compare

            return compare(arguments, workspace)
        if arguments.command == "trace":
            from mlird.cli.trace import print_trace

            print_trace(arguments)
        else:
            from mlird.cli.passes import passes

            passes(arguments)
        return 0

    # A dump is many small objects that all stay, so looking for garbage among them only costs time.
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)
    try:
        return call_deep(command)
    except Refusal as refusal:
        print(printable(f"mlird: {refusal.message}"), file=sys.stderr)
        return 2
