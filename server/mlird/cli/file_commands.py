"""The arguments of `check`, `format`, `dialects`, `generic` and `emit`, and the way into each."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    check = add_command("check", "report the errors in files and folders")
    check.add_argument("--quiet", action="store_true", help="report only errors")
    check.add_argument("--fix", action="store_true", help="first write each fix that has one certain answer")
    check.add_argument("--embedded", action="store_true", help="search folders for Markdown and .td files too")
    formatting = add_command("format", "indent files and folders in place")
    formatting.add_argument("--check", action="store_true", help="only show the changes, and exit with 1 if any")
    for command in (check, formatting):
        summary = "a file, a folder to search, or - for standard input"
        command.add_argument("paths", nargs="+", metavar="PATH", help=summary)
        summary = "a path, folder or glob to leave out; may be repeated"
        command.add_argument("--exclude", action="append", default=[], metavar="PATTERN", help=summary)
    dialects = add_command("dialects", "list the dialects that apply in a project")
    dialects.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder of the project")
    dialects.add_argument("--unused", action="store_true", help="list the project's ops that no file uses")
    for command, forms in ((check, ["text", "json", "github", "sarif"]), (dialects, ["text", "json"])):
        command.add_argument("--format", choices=forms, default="text", help="the form of the report")

    generic = add_command("generic", "print a .mlir or .toy file in MLIR's generic form")
    generic.add_argument(
        "--kernel", type=int, metavar="LINE", help="print the Pallas kernel that the op on a line holds"
    )
    emit = add_command("emit", "print a Toy program in the toy dialect")
    emit.add_argument("--infer-shapes", action="store_true", help="fill in the inferred shapes")
    for command in (generic, emit):
        command.add_argument("file", metavar="FILE", help="a file, or - for standard input")
        command.add_argument("--debuginfo", action="store_true", help="print each op's location")
    for command in (check, formatting, generic):
        command.add_argument(
            "--language", choices=["mlir", "toy"], help="by default the extension decides, or else MLIR"
        )


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if arguments.command == "dialects" and arguments.unused:
        from mlird.cli.unused_ops import unused_ops

        return unused_ops(arguments.path, workspace, as_json=arguments.format == "json")
    if arguments.command == "dialects":
        from mlird.cli.dialects import dialects

        return dialects(arguments.path, workspace, as_json=arguments.format == "json")
    if arguments.command == "check":
        from mlird.cli.check import CheckOptions, check
        from mlird.cli.selection import select_files

        options = CheckOptions(arguments.language, arguments.format, arguments.quiet, arguments.fix)
        return check(select_files(arguments.paths, arguments.exclude, arguments.embedded), workspace, options)
    if arguments.command == "format":
        from mlird.cli.formatting import format_files
        from mlird.cli.selection import select_files

        selection = select_files(arguments.paths, arguments.exclude)
        return format_files(selection, workspace, arguments.language, only_check=arguments.check)

    from mlird.cli import printing

    if arguments.command == "generic":
        return printing.generic(
            arguments.file, workspace, arguments.language, debuginfo=arguments.debuginfo, kernel=arguments.kernel
        )
    return printing.emit(arguments.file, workspace, infer_shapes=arguments.infer_shapes, debuginfo=arguments.debuginfo)
