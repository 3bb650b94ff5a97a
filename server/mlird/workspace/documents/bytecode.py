"""Gives the text of a bytecode file: by our own decoder, or else by the project's `*-opt` tool."""

from __future__ import annotations

import mmap
import os
import tempfile
import threading
from pathlib import Path

from mlird.bytecode.cursor import Foreign, Undecodable
from mlird.bytecode.decoding import decode
from mlird.tasks.children import run_child
from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.config import Config
from mlird.workspace.offers import accepted_tool
from mlird.workspace.programs.finding import Unavailable
from mlird.workspace.project import Workspace

_PRINTING = ("--mlir-print-op-generic", "--mlir-print-debuginfo", "--allow-unregistered-dialect")
_ELIDING = ("--mlir-elide-elementsattrs-if-larger=16384", "--mlir-elide-resource-strings-if-larger=131072")


class NoTool(Refusal):
    """A tool could decode it."""


def mapped(path: str | Path) -> memoryview:
    """So that weights stay on the disk."""
    try:
        with open(path, "rb") as stream:
            return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        raise Refusal(f"can't be read: {error.strerror}") from None


def text_of_bytecode(
    data: memoryview,
    path: Path | None,
    workspace: Workspace,
    keeps_weights: bool = False,
    stop: threading.Event | None = None,
) -> str:
    """Raises `Refusal`."""
    try:
        return decode(data, workspace.registry_for(path), keeps_weights=keeps_weights)
    except Foreign as reason:
        unknown = str(reason)
    except Undecodable as reason:
        raise Refusal(str(reason)) from None
    project = workspace.project_of(path)
    config, programs = (
        project.config if project else Config(),
        workspace.programs(workspace.root_of(path) or Path.cwd()),
    )
    try:
        program = programs.opt_tool(workspace.choices.opt_tool, config.opt_tool)
    except Unavailable as cause:
        raise Refusal(f"{unknown}; and {cause}") from None
    program = program or (accepted_tool(workspace, path) if path and not programs.untrusted else None)
    if program is None:
        raise NoTool(f"{unknown}; an *-opt tool that has the dialect can, if 'opt-tool' in mlird.toml names it")
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:

        def is_flooded() -> bool:
            return os.fstat(output.fileno()).st_size + os.fstat(errors.fileno()).st_size > MAX_FILE_SIZE

        is_file = path is not None and path.is_file()
        given.write(b"" if is_file else data)
        given.seek(0)
        command = [program, *_PRINTING, *(() if keeps_weights else _ELIDING), str(path) if is_file else "-"]
        try:
            status = run_child(command, config.opt_timeout, stop, is_flooded, stdin=given, stdout=output, stderr=errors)
        except OSError as error:
            raise Refusal(f"{unknown}; and {os.path.basename(program)} can't be run: {error.strerror}") from None
        output.seek(0)
        errors.seek(0)
        if status != 0 or is_flooded():
            said = errors.readline(300).decode(errors="replace").strip() or "it gave no answer within its limits"
            raise Refusal(f"{unknown}; nor can {os.path.basename(program)}: {said}")
        return output.read().decode(errors="surrogateescape")
