"""What the sections of a dump offer in any editor, as far as their banners and their text tell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from mlird.ide.results import Action, Span
from mlird.ir.form import Kind
from mlird.passes.printed import heading_at
from mlird.sema.analysis import Chunk, MlirAnalysis
from mlird.skeleton.banners import read_banner
from mlird.syntax.markers import MARKER, UNTITLED
from mlird.workspace.document import Document

TRACE_OP = "mlird.traceOp"

_FIRST_OP = re.compile(r"^(?![#!/*\s])[^\r\n]", re.MULTILINE)
_LONGEST_HEADING = 1_000


def has_banner(analysis: MlirAnalysis, chunk: Chunk) -> bool:
    """Whether a section of the dump starts with it, be that of IR or not."""
    if chunk.continues or (chunk.banner is None and chunk.role.is_mlir):
        return False
    marker = MARKER.match(analysis.buffer.slice(chunk.start, analysis.buffer.line_end(chunk.start)))
    return bool(marker and marker["banner"])


def is_dump(analysis: MlirAnalysis) -> bool:
    return any(chunk.banner not in (None, UNTITLED) for chunk in analysis.chunks)


def title_of(analysis: MlirAnalysis, chunk: Chunk, number: int) -> str | None:
    """Such as `12 After CSE @main`."""
    banner = read_banner(chunk.banner or "")
    if banner is None:
        return None
    target = f"@{banner.symbol}" if banner.symbol else ""
    for start, _ in () if target else analysis.buffer.finditer(_FIRST_OP, chunk.start, chunk.end):
        line = analysis.buffer.slice(start, min(start + _LONGEST_HEADING, chunk.end)).encode(errors="replace")
        heading = heading_at(line, 0, len(line))
        target = f"@{heading.symbol}" if heading.symbol else heading.name.removeprefix("builtin.")
        break
    when, name = "Before" if banner.is_before else "After", banner.name.rpartition("::")[2]
    return f"{number} {when} {name} {target}{' (failed)' * banner.failed}"


def last_sight(analysis: MlirAnalysis, offset: int, symbol: str) -> Span | None:
    """Of a symbol that the section at an offset leaves out: the nearest definition above, or else below."""
    buffer, chunks = analysis.buffer, analysis.chunks
    own = analysis.chunks_between(offset, offset)[0]
    name, index = re.escape(symbol), chunks.index(own)
    definition = re.compile(
        rf'^ *+(?:(?![\w.]*call)[\w.]++(?: \w++)*+ (?=@"?{name}"?(?![\w$.:-]))|"[^\n]*?\bsym_name = (?="{name}"))', re.M
    )
    for chunk in chain(reversed(chunks[:index]), chunks[index + 1 :]) if own.banner else ():
        for base, piece in buffer.pieces(chunk.start, chunk.end) if chunk.role.is_mlir else ():
            if symbol in piece and (found := definition.search(piece)):
                return Span(base + found.end(), base + found.end() + len(symbol) + 1)
    return None


def actions(analysis: MlirAnalysis, document: Document, start: int, end: int) -> Iterator[Action]:
    op = analysis.op_at(start)
    if analysis.unit_at(start).banner not in (None, UNTITLED) and op.block and op.form.kind is Kind.OP:
        yield Action("Which pass made this op?", TRACE_OP, [analysis.buffer.line_of(op.offset)])
