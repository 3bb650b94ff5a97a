"""The `mlird` command. Each subcommand imports its own modules, so that none pays for another's."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

from mlird import __version__

_EXIT_STATUS = "exit status: 0 if all is well, 1 if the input has errors, 2 if the command could not run"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    without = frozenset(arguments.without + arguments.without_after_command)
    if arguments.command in (None, "serve"):
        if sys.stdin.isatty():
            print("mlird: waiting for an editor on standard input; see 'mlird --help'", file=sys.stderr)
        from mlird.lsp.launch import serve

        serve(without)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(arguments, without)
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


def _run(arguments: argparse.Namespace, without: frozenset[str]) -> int:
    from mlird.workspace.project import Workspace

    workspace = Workspace(without)
    if arguments.command == "check":
        from mlird.cli.check import check

        return check(arguments.paths, workspace, arguments.language, as_json=arguments.format == "json")

    from mlird.cli import printing

    if arguments.command == "generic":
        return printing.generic(arguments.file, workspace, arguments.language, debuginfo=arguments.debuginfo)
    return printing.emit(arguments.file, workspace, infer_shapes=arguments.infer_shapes, debuginfo=arguments.debuginfo)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mlird",
        description="A language server for MLIR of any dialect, and for Toy. With no command, it serves an editor.",
        epilog=_EXIT_STATUS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"mlird {__version__}")
    parser.set_defaults(without_after_command=[])
    _add_without(parser, "without")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, epilog=_EXIT_STATUS, allow_abbrev=False)
        _add_without(command, "without_after_command")
        return command

    serve = add_command("serve", "serve an editor on standard input and output")
    serve.epilog = None
    for command in (parser, serve):
        command.add_argument("--stdio", action="store_true", help="changes nothing; some editors pass it")

    check = add_command("check", "report the errors in files and folders")
    check.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder to search, or - for standard input")
    check.add_argument("--format", choices=["text", "json"], default="text", help="the form of the report")

    generic = add_command("generic", "print a .mlir or .toy file in MLIR's generic form")
    emit = add_command("emit", "print a Toy program in the toy dialect")
    emit.add_argument("--infer-shapes", action="store_true", help="fill in the inferred shapes")
    for command in (generic, emit):
        command.add_argument("file", metavar="FILE", help="a file, or - for standard input")
        command.add_argument("--debuginfo", action="store_true", help="print each op's location")
    for command in (check, generic):
        command.add_argument(
            "--language", choices=["mlir", "toy"], help="by default the extension decides, or else MLIR"
        )
    return parser


def _add_without(parser: argparse.ArgumentParser, destination: str) -> None:
    parser.add_argument(
        "--without",
        dest=destination,
        action="append",
        default=[],
        metavar="DIALECT",
        help="treat this dialect as unknown; may be repeated",
    )
