"""The arguments of `test` and `checks`, and the way into each."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    test = add_command("test", "run lit tests; needs --trust")
    summary = "a test, a folder to search, or FILE:LINE for the '// -----' chunk that holds that line"
    test.add_argument("paths", nargs="+", metavar="PATH", help=summary)
    test.add_argument("--verbose", action="store_true", help="also print the commands and output of failed tests")
    test.add_argument("--format", choices=["text", "json"], default="text", help="the form of the report")
    checks = add_command("checks", "mend a test's failing CHECK lines, or write its first ones; needs --trust")
    checks.add_argument("file", metavar="FILE", help="a test, or FILE:LINE for the function at that line")
    checks.add_argument("--write", action="store_true", help="change the file, instead of printing the result")
    checks.add_argument("--replace", action="store_true", help="drop the old directives, and write all afresh")
    for command in (test, checks):
        summary = "the time limit for one test; by default 'test-timeout' in mlird.toml, or else 60"
        command.add_argument("--timeout", type=float, metavar="SECONDS", help=summary)


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if arguments.command == "test":
        from mlird.cli.lit_tests import test

        return test(arguments, workspace)
    from mlird.cli.checks import checks

    return checks(arguments, workspace)
