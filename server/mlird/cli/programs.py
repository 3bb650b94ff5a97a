"""Reads the chunks of a file that `stats` and `graph` are asked about."""

from __future__ import annotations

from mlird.cli.cutting import read_input
from mlird.cli.inputs import Unusable, document_of
from mlird.cli.places import offset_of
from mlird.cutting.program import Program
from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.skeleton.chunks import UNTITLED
from mlird.skeleton.cleaning import with_line_feeds
from mlird.text.buffer import Buffer
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace


def read_programs(name: str, line: int | None, workspace: Workspace, viewer: Viewer) -> tuple[Buffer, list[Program]]:
    """The one that holds the line, or else all."""
    document = document_of(name, read_input(name, workspace), workspace, None)
    text = with_line_feeds(document.buffer.text)
    chunks = list(splitting_of(Directives(document.buffer).script).chunks(text))
    if line is not None:
        offset = offset_of(document, line)
        chunks = [each for each in chunks if each.start <= offset][-1:]
    elif sum(each.banner not in (None, UNTITLED) for each in chunks) > 1:
        raise Unusable("this is a dump of several passes; name a line in one, as in FILE:LINE")
    chunks = [each for each in chunks if each.role.is_mlir]
    if not chunks and text.strip():
        raise Unusable("there is no MLIR here")
    return document.buffer, [Program(viewer.read(each.clean(text[each.start : each.end]), each)) for each in chunks]
