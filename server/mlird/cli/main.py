"""The `mlird` command. Each subcommand imports its own modules, so that none pays for another's."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from mlird import __version__
from mlird.cli.manual import add_manual

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

# Each module has `add_commands` and `run`.
_MODULES = {
    ("check", "format", "dialects", "generic", "emit"): "mlird.cli.file_commands",
    ("rename",): "mlird.cli.rename",
    ("passes", "diff", "compare", "trace"): "mlird.cli.dump_commands",
    ("test", "checks"): "mlird.cli.lit_commands",
    ("slice", "reduce", "strip"): "mlird.cli.cutting_commands",
    ("stats", "graph"): "mlird.cli.overview_commands",
}
_WITHOUT_PROJECT = ("passes", "trace")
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
    words = sys.argv[1:] if argv is None else argv
    first = words[0] if words else "serve"
    parser = _parser(first if first == "serve" or _module_of(first) else None)
    arguments = parser.parse_args(_with_stdin_named(words))
    if arguments.command in _WITHOUT_PROJECT and (given := next(filter(vars(arguments).get, _SHARED), None)):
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
        status: int = import_module(_module_of(arguments.command)).run(arguments, workspace)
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


def _with_stdin_named(words: Sequence[str]) -> list[str]:
    """argparse would take the place `-:12` for an option. What follows `--` may be another program's."""
    own = words.index("--") if "--" in words else len(words)
    return [
        f"<stdin>{word[1:]}"
        if index < own and word.startswith("-:") and word.replace(":", "")[1:].isdecimal()
        else word
        for index, word in enumerate(words)
    ]


def _module_of(command: str) -> str:
    return next((module for names, module in _MODULES.items() if command in names), "")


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


def _parser(only: str | None = None) -> argparse.ArgumentParser:
    """With a command's name, it lacks the commands of other modules."""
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
        if name not in _WITHOUT_PROJECT:
            _add_shared_options(command, _AFTER_COMMAND)
        return command

    serve = add_command("serve", "serve an editor on standard input and output")
    serve.epilog = None
    for command in (parser, serve):
        command.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")
    for names, module in _MODULES.items():
        if only is None or only in names:
            import_module(module).add_commands(add_command)
    add_manual(parser, commands.choices)
    return parser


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
