"""The arguments of `slice`, `reduce` and `strip`, and the way into each."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_STATUS = "exit status: 0 if all is well, 2 if the command could not run"


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    slicing = add_command("slice", "print what feeds an op, as a valid file of its own")
    slicing.add_argument("place", metavar="FILE:LINE", help="the op")
    slicing.add_argument("--forward", action="store_true", help="take what it feeds instead")
    slicing.add_argument("--depth", type=at_least(0), metavar="N", help="go at most N ops far from it")
    slicing.epilog = _STATUS

    reducing = add_command("reduce", "shrink an input on which a command fails")
    reducing.usage = "mlird reduce FILE --output SMALL [options] -- COMMAND..."
    reducing.add_argument("file", metavar="FILE", help="the input, which is never changed")
    reducing.add_argument("words", nargs="+", metavar="COMMAND", help="with {} for the path of a candidate")
    reducing.add_argument("-o", "--output", required=True, metavar="SMALL", help="always holds the best result so far")
    summary = "the failure is that the command prints this; by default, how it fails on the input"
    reducing.add_argument("--match", type=_pattern, metavar="REGEX", help=summary)
    summary = "the time limit for one run; if the input reaches it, the failure is that the command hangs"
    reducing.add_argument("--timeout", type=_seconds, metavar="SECONDS", help=summary)
    reducing.add_argument("--jobs", type=at_least(1), metavar="N", help="runs at once; by default one for each core")
    reducing.epilog = _STATUS

    stripping = add_command("strip", "print a file without its large constants and resources, or its locations")
    stripping.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    for part, summary in (("constants", "large constants"), ("resources", "resources"), ("locations", "locations")):
        stripping.add_argument(f"--{part}", action="store_true", help=f"leave out {summary}, and only what is named")
    summary = "a constant is large if its literal has more than N characters; 256 by default"
    stripping.add_argument("--longer-than", type=at_least(0), metavar="N", help=summary)
    stripping.epilog = _STATUS


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    from mlird.cli import cutting, reducing

    commands = {"slice": cutting.print_slice, "strip": cutting.print_stripped, "reduce": reducing.reduce}
    return commands[arguments.command](arguments, workspace)


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"it must be {least} or more")
        return int(text)

    return number


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("it must be a number above 0")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.MULTILINE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"this is no regular expression: {error}") from None
