"""Small analyses that stand in for that of a large file while it is first read.

Each has the file's buffer, but the tree of only what a request needs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.ide.mlir.cursor import Role, declaration_of, name_at
from mlird.ide.mlir.search import ops_between
from mlird.ir.registry import Registry
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import region_of, resolve
from mlird.sema.symbols import surely_defines_symbol
from mlird.skeleton.chunks import Chunk, Marker
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import Span
from mlird.skeleton.excerpts import excerpt_of, without_function_bodies
from mlird.text.buffer import Buffer

_LONG_LINE = 2_000
"""A file with such lines on average is mostly weights, and is read sooner than it is cut."""


def preview(buffer: Buffer, registry: Registry, span: Span | None, **sizes: int) -> MlirAnalysis | None:
    """One that reads the same as the whole file within a span; with no span, in its outline. None if there is none."""
    directives = Directives(buffer)
    if directives.is_test or len(buffer) > _LONG_LINE * buffer.line_count:
        return None
    chunk = _chunk_around(buffer, span or (0, len(buffer)), directives)
    if chunk is None:
        return None
    analysis = MlirAnalysis(buffer, registry)
    text = analysis.text_of(chunk)
    if span is None:
        shell = None if chunk.banner else without_function_bodies(text)
        # What an unknown op's body holds may belong in the outline.
        if shell is None or not all(map(registry.op, shell[1])):
            return None
        analysis.read_only(chunk, shell[0])
        return analysis
    found = excerpt_of(text, span[0] - chunk.start, span[1] - chunk.start, **sizes)
    if found is None:
        return None
    analysis.read_only(chunk, found.text)
    whole = chunk.start + found.whole[0], chunk.start + found.whole[1]
    return analysis if _is_settled(analysis, span, whole) else None


def _chunk_around(buffer: Buffer, span: Span, directives: Directives) -> Chunk | None:
    """Only the text between the nearest markers is looked at."""
    splitting, start, end, before_banner = splitting_of(directives.script), 0, len(buffer), False

    def markers(pieces: Iterable[tuple[int, str]]) -> Iterator[list[Marker]]:
        for base, piece in pieces:
            if found := splitting.markers_in(with_line_feeds(piece)):
                yield [each._replace(start=base + each.start) for each in found]

    line_end = buffer.line_offset(buffer.line_of(span[0]) + 1)
    if above := next(markers(reversed(list(buffer.pieces(0, line_end)))), None):
        start = buffer.line_start(above[-1].start)
    if below := next(markers(buffer.pieces(line_end)), None):
        end, before_banner = below[0].start, below[0].banner is not None
    for chunk in splitting.chunks(with_line_feeds(buffer.slice(start, end)), before_banner, start):
        if chunk.start <= span[0] < chunk.end and span[1] <= chunk.end and chunk.role.is_mlir:
            return chunk
    return None


def _is_settled(analysis: MlirAnalysis, span: Span, whole: Span) -> bool:
    """Nothing that was left out can change what the names in the span mean."""
    if any(op.form.broken for op in analysis.tree_at(span[0]).root.walk()):
        return False
    name = name_at(analysis, span[0]) if span[0] == span[1] else None
    if name and name.role in (Role.SYMBOL, Role.ALIAS, Role.BLOCK):
        declaration = declaration_of(analysis, name)
        region = declaration and declaration.op.block and declaration.op.block.region
        if declaration and name.role is Role.SYMBOL:
            return surely_defines_symbol(declaration.op)
        return bool(region and (name.role is Role.ALIAS or whole[0] <= region.offset))
    ops = [op for op, offset in ops_between(analysis, *span) if offset >= whole[0]] or [analysis.op_at(span[0])]
    return all(op.block is not None and _are_values_settled(op, whole) for op in ops)


def _are_values_settled(op: Op, whole: Span) -> bool:
    for slot in range(len(op.names)):
        if op.names[slot][0] == "^":
            continue
        value = resolve(op, slot)
        # A type that is not certain is looked for among all the uses.
        if value is None or not ((value.type and value.type.exact) or whole[0] <= region_of(value.owner).offset):
            return False
    return True
