"""Offers to open the kernel that a custom call holds."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.results import Action
from mlird.sema.analysis import MlirAnalysis
from mlird.workspace.documents.document import Document


def actions(analysis: MlirAnalysis, document: Document, start: int, end: int) -> Iterator[Action]:
    op = analysis.op_at(start)
    if op.name.endswith("custom_call"):
        from mlird.bytecode.wrappers import kernel_in

        if kernel_in(op.form.attributes):
            yield Action("Open the kernel", "mlird.openKernel", [analysis.buffer.line_of(op.offset)])
