"""The `mlird` command. Each subcommand imports its own modules, so that none pays for another's."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mlird import __version__
from mlird.cli.cutting_commands import CUTTING_COMMANDS, add_cutting_commands, run_cutting_command
from mlird.cli.dump_commands import DUMP_COMMANDS, WITHOUT_PROJECT, add_dump_commands, run_dump_command
from mlird.cli.manual import add_manual
from mlird.cli.overview_commands import OVERVIEW_COMMANDS, add_overview_commands, run_overview_command
from mlird.cli.rename import add_rename_command, rename

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_AFTER_COMMAND = "command_"
_SHARED = ("without", "include", "tblgen", "python_environment", "opt_tool", "trust")
_EXIT_STATUS = "exit status: 0 if all is well, 1 if the input has errors, 2 if the command could not run"


def run() -> int:
    """`main` in a process of its own, whose objects nearly all live to its end."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    # argparse would take the place `-:12` for an option.
    words = sys.argv[1:] if argv is None else argv
    arguments = parser.parse_args([f"<stdin>{each[1:]}" if each.startswith("-:") else each for each in words])
    if arguments.command in WITHOUT_PROJECT and (given := next(filter(vars(arguments).get, _SHARED), None)):
        parser.error(f"'{arguments.command}' takes no --{given.replace('_', '-')}")
    workspace = _workspace(vars(arguments))
    if sys.stdout is None:
        print("mlird: standard output is closed", file=sys.stderr)
        return 2
    if arguments.command in (None, "serve"):
        if sys.stdin.isatty():
            print("mlird: waiting for an editor on standard input; see 'mlird --help'", file=sys.stderr)
        from mlird.lsp.launch import serve

        serve(workspace)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(arguments, workspace)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain as it flushes the rest.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except OSError as error:
        print(f"mlird: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _workspace(options: dict[str, Any]) -> Workspace:
    from mlird.workspace.choices import Choices
    from mlird.workspace.project import Workspace

    def values(name: str) -> list[Any]:
        return [*options[name], *options.get(_AFTER_COMMAND + name, ())]

    def program(name: str) -> str:
        last: str = ["", *values(name)][-1]
        return os.path.abspath(last) if os.path.dirname(last) else last

    python = os.path.abspath(values("python_environment")[-1]) if values("python_environment") else ""
    choices = Choices(program("tblgen"), tuple(map(os.path.abspath, values("include"))), program("opt_tool"), python)
    return Workspace(frozenset(values("without")), trusted=any(values("trust")), choices=choices)


def _run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if arguments.command in DUMP_COMMANDS:
        return run_dump_command(arguments, workspace)
    if arguments.command in CUTTING_COMMANDS:
        return run_cutting_command(arguments, workspace)
    if arguments.command in OVERVIEW_COMMANDS:
        return run_overview_command(arguments, workspace)
    if arguments.command == "test":
        from mlird.cli.lit_tests import test

        return test(arguments, workspace)
    if arguments.command == "checks":
        from mlird.cli.checks import checks

        return checks(arguments, workspace)
    if arguments.command == "rename":
        return rename(arguments, workspace)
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mlird",
        description="A language server for MLIR of any dialect, and for Toy. With no command, it serves an editor.",
        epilog=_EXIT_STATUS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"mlird {__version__}")
    _add_shared_options(parser, "")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", help="one of those above")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, description=summary, epilog=_EXIT_STATUS, allow_abbrev=False)
        if name not in WITHOUT_PROJECT:
            _add_shared_options(command, _AFTER_COMMAND)
        return command

    serve = add_command("serve", "serve an editor on standard input and output")
    serve.epilog = None
    for command in (parser, serve):
        command.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")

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
    add_rename_command(add_command)
    add_dump_commands(add_command)
    _add_test_commands(add_command)
    add_cutting_commands(add_command)
    add_overview_commands(add_command)
    add_manual(parser, commands.choices)
    return parser


def _add_test_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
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


def _add_shared_options(parser: argparse.ArgumentParser, prefix: str) -> None:
    """These may stand before the command or after it, and a command's values would replace those before."""
    for name, metavar, summary in (
        ("without", "DIALECT", "treat this dialect as unknown; may be repeated"),
        ("include", "FOLDER", "an include folder for the project's .td files; may be repeated"),
        ("tblgen", "PROGRAM", "the llvm-tblgen that reads the project's .td files"),
        ("python-environment", "FOLDER", "the environment whose packages tell of dialects; by default the active one"),
        ("opt-tool", "PROGRAM", "the project's *-opt tool, to verify each MLIR file as well"),
    ):
        destination = prefix + name.replace("-", "_")
        parser.add_argument(f"--{name}", dest=destination, action="append", default=[], metavar=metavar, help=summary)
    summary = "let mlird run programs that the project names or contains"
    parser.add_argument("--trust", dest=f"{prefix}trust", action="append_const", const=True, default=[], help=summary)
