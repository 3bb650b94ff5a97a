"""`mlird slice` and `mlird strip`."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Callable

from mlird.cli import report
from mlird.cli.inputs import Unusable, display_name, document_of, path_of, read_decoded
from mlird.cli.places import offset_of, place_of
from mlird.cli.projects import has_wrong_config, learn_projects
from mlird.cutting.program import Program
from mlird.cutting.slices import op_on_line, slice_of
from mlird.cutting.stripping import LONG_CONSTANT, Parts, stripped
from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.skeleton.cleaning import with_line_feeds
from mlird.tasks.threads import call_deep
from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_FILE_SIZE
from mlird.text.plurals import counted
from mlird.view.operations import Viewer
from mlird.workspace.documents.document import FILE_TOO_LARGE
from mlird.workspace.languages import Language, language_of
from mlird.workspace.project import Workspace


def print_slice(arguments: argparse.Namespace, workspace: Workspace) -> int:
    name, line = place_of(arguments.place)

    def work(viewer: Viewer) -> None:
        if line is None:
            raise Unusable("name the line of an op, as in FILE:LINE")
        document = document_of(name, read_input(name, workspace), workspace, None)
        offset, text = offset_of(document, line), with_line_feeds(document.buffer.text)
        chunks = splitting_of(Directives(document.buffer).script).chunks(text)
        chunk = [each for each in chunks if each.start <= offset][-1]
        program = Program(viewer.read(chunk.clean(text[chunk.start : chunk.end]), chunk))
        try:
            found = slice_of(program, op_on_line(program, offset), forward=arguments.forward, depth=arguments.depth)
        except Refusal as refusal:
            raise Unusable(f"line {line + 1}: {refusal.message}") from None
        _print(found.text)
        for note in found.notes:
            report.tell_failure(display_name(name), f"note on the slice: {note}")

    return on_mlir(name, workspace, work)


def print_stripped(arguments: argparse.Namespace, workspace: Workspace) -> int:
    name, limit = arguments.file, arguments.longer_than
    is_default = not (arguments.constants or arguments.resources or arguments.locations)
    if limit is None and (is_default or arguments.constants):
        limit = LONG_CONSTANT
    parts = Parts(limit, is_default or arguments.resources, arguments.locations)

    def work(viewer: Viewer) -> None:
        found = stripped(decoded(read_input(name, workspace, sys.maxsize)), parts, viewer)
        _print(found.text)
        if found.needed:
            kept = counted(found.needed, "large constant")
            report.tell_failure(display_name(name), f"note: kept {kept} without which an op would not be valid")

    return on_mlir(name, workspace, work)


def on_mlir(name: str, workspace: Workspace, work: Callable[[Viewer], None]) -> int:
    """Gives the exit status. The work may raise `Unusable` or `Refusal`."""
    if language_of(name, None) is not Language.MLIR:
        report.tell_failure(name, "this is a Toy program; 'mlird emit' prints it as MLIR")
        return 2
    if has_wrong_config(learn_projects(workspace, [path_of(name)])):
        return 2
    # A tree is many small objects that all stay, so looking for garbage among them often only costs time.
    gc.set_threshold(100_000, 20, 20)
    try:
        call_deep(lambda: work(Viewer(workspace.registry_for(path_of(name)))))
    except (Unusable, Refusal) as cause:
        report.tell_failure(display_name(name), str(cause))
        return 2
    return 0


def read_input(name: str, workspace: Workspace, limit: int = MAX_FILE_SIZE) -> bytes:
    content = read_decoded(name, workspace, True, limit)
    if content is None:
        raise Unusable(f"{FILE_TOO_LARGE.message}; 'mlird strip' leaves out its weights")
    return content


def decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape")


def _print(text: str) -> None:
    """Strings and comments may hold any bytes, and keep them."""
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
