"""Small analyses that stand in for that of a large file while it is first read.

Each has the file's buffer, but the tree of only what a request needs.
"""

from __future__ import annotations

from mlird.directives.table import Directives
from mlird.ide.mlir.cursor import Role, declaration_of, name_at
from mlird.ide.mlir.search import ops_between
from mlird.ir.registry import Registry
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import region_of, resolve
from mlird.sema.symbols import surely_defines_symbol
from mlird.syntax.excerpts import Span, excerpt_of
from mlird.syntax.markers import Part, splitting_of
from mlird.syntax.skimming import without_bodies
from mlird.syntax.units import with_line_feeds
from mlird.text.buffer import Buffer

_LONG_LINE = 2_000
"""A file with such lines on average is mostly weights, and is read sooner than it is cut."""


def preview(buffer: Buffer, registry: Registry, span: Span | None, **sizes: int) -> MlirAnalysis | None:
    """One that reads the same as the whole file within a span; with no span, in its outline. None if there is none."""
    directives = Directives(buffer)
    if directives.is_test or len(buffer) > _LONG_LINE * buffer.line_count:
        return None
    text = with_line_feeds(buffer.text)
    part = _part_around(text, span or (0, len(text)), directives)
    if part is None:
        return None
    analysis = MlirAnalysis(buffer, registry)
    if span is None:
        skeleton = None if part.banner else without_bodies(text, registry)
        if skeleton is not None:
            analysis.read_only(part, skeleton)
        return analysis if skeleton else None
    found = excerpt_of(text[part.start : part.end], span[0] - part.start, span[1] - part.start, **sizes)
    if found is None:
        return None
    analysis.read_only(part, found.text)
    whole = part.start + found.whole[0], part.start + found.whole[1]
    return analysis if _is_settled(analysis, span, whole) else None


def _part_around(text: str, span: Span, directives: Directives) -> Part | None:
    splitting, start, end, before_banner = splitting_of(directives.script), 0, len(text), False
    for marker in splitting.markers(text):
        if marker.start() > span[0]:
            end, before_banner = marker.start(), bool(marker["banner"])
            break
        start = marker.start()
    for part in splitting.parts(text[start:end], before_banner):
        if start + part.start <= span[0] < start + part.end and span[1] <= start + part.end and part.role.is_mlir:
            return part._replace(start=start + part.start, end=start + part.end)
    return None


def _is_settled(analysis: MlirAnalysis, span: Span, whole: Span) -> bool:
    """Nothing that was left out can change what the names in the span mean."""
    if any(op.form.broken for op in analysis.unit_at(span[0]).root.walk()):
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
