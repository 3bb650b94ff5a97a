"""What the sections of a dump offer in any editor, as far as their banners and their text tell."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from mlird.ide.mlir.search import op_at_cursor
from mlird.ide.results import Action, Span
from mlird.ir.form import Kind
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.banners import read_banner
from mlird.skeleton.chunks import UNTITLED, Chunk
from mlird.skeleton.statements import Skeleton
from mlird.skeleton.symbols import definition_of
from mlird.workspace.documents.document import Document

TRACE_OP = "mlird.traceOp"


def is_dump(analysis: MlirAnalysis) -> bool:
    return any(chunk.banner not in (None, UNTITLED) for chunk in analysis.chunks)


def title_of(analysis: MlirAnalysis, chunk: Chunk, number: int) -> str | None:
    """Such as `12 After CSE @main`."""
    banner = read_banner(chunk.banner or "")
    if banner is None:
        return None
    target = f"@{banner.symbol}" if banner.symbol else ""
    skeleton = Skeleton("" if target else analysis.text_of(chunk), is_printed=True)
    if heading := next(filter(None, map(skeleton.heading, skeleton.statements())), None):
        target = f"@{heading.symbol}" if heading.symbol else heading.name.removeprefix("builtin.")
    when, name = "Before" if banner.is_before else "After", banner.name.rpartition("::")[2]
    return f"{number} {when} {name} {target}{' (failed)' * banner.failed}"


def last_sight(analysis: MlirAnalysis, offset: int, symbol: str) -> Span | None:
    """Of a symbol that the section at an offset leaves out: the nearest definition above, or else below."""
    chunks, own = analysis.chunks, analysis.chunk_at(offset)
    index = chunks.index(own)
    for chunk in chain(reversed(chunks[:index]), chunks[index + 1 :]) if own.banner else ():
        if chunk.role.is_mlir and (found := definition_of(Skeleton(analysis.text_of(chunk), is_printed=True), symbol)):
            return Span(*(chunk.start + each for each in found.heading.symbol_span))
    return None


def actions(analysis: MlirAnalysis, document: Document, start: int, end: int) -> Iterator[Action]:
    op = op_at_cursor(analysis, start)
    if analysis.tree_at(start).banner not in (None, UNTITLED) and op.block and op.form.kind is Kind.OP:
        yield Action("Which pass made this op?", TRACE_OP, [analysis.buffer.line_of(op.offset)])
