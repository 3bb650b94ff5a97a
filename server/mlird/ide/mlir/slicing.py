"""What feeds the op on a line, and what it feeds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mlird.ide.mlir.search import op_at_cursor
from mlird.ide.results import Action, Span
from mlird.ir.form import Kind
from mlird.sema.analysis import MlirAnalysis
from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import Document

if TYPE_CHECKING:
    from mlird.cutting.program import Program
    from mlird.ir.tree import Op

SHOW_SLICE = "mlird.showSlice"


def actions(analysis: MlirAnalysis, document: Document, start: int, end: int) -> Iterator[Action]:
    op = op_at_cursor(analysis, start)
    if op.block and op.form.kind is Kind.OP and (op.form.operands or op.form.result_counts):
        line = analysis.buffer.line_of(op.offset)
        yield Action("Open the slice of what feeds this", SHOW_SLICE, [line, False], "source")
        yield Action("Open the slice of what this feeds", SHOW_SLICE, [line, True], "source")


def flow_spans(analysis: MlirAnalysis, line: int, forward: bool) -> list[Span]:
    """The own text of each op, the one on the line included."""
    from mlird.cutting.flow import Flow

    program, target = _op_on(analysis, line)
    flow, base = Flow(program, target), program.view.tree.start
    spans = (each for op in (flow.fed() if forward else flow.feeding()) for each in program.own_spans(op))
    return [Span(base + start, base + end) for start, end in sorted(spans) if start < end]


def slice_text(analysis: MlirAnalysis, line: int, forward: bool) -> str:
    """With its notes as comments."""
    from mlird.cutting.slices import slice_of

    found = slice_of(*_op_on(analysis, line), forward=forward)
    return "".join(f"// Note on this slice: {note}.\n" for note in found.notes) + found.text


def _op_on(analysis: MlirAnalysis, line: int) -> tuple[Program, Op]:
    from mlird.cutting.program import Program
    from mlird.cutting.slices import op_on_line
    from mlird.view.operations import View, Viewer

    if not isinstance(analysis, MlirAnalysis):
        raise Refusal("only MLIR can be sliced")
    if not 0 <= line < analysis.buffer.line_count:
        raise Refusal(f"there is no line {line + 1}")
    offset = analysis.buffer.line_offset(line)
    tree = analysis.tree_at(offset)
    program = Program(View(tree, analysis.text_of(tree.chunk), Viewer(analysis.registry)))
    return program, op_on_line(program, offset)
