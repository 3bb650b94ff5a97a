"""Finds the Pallas kernel that a custom call holds as bytecode."""

from __future__ import annotations

from mlird.bytecode.wrappers import kernel_in
from mlird.sema.analysis import MlirAnalysis
from mlird.text.diagnostics import Refusal
from mlird.workspace.languages import Analysis


def kernel_on(analysis: Analysis | None, line: int) -> bytes:
    """That of the first op on a line, counted from 0. Raises `Refusal`."""
    if not isinstance(analysis, MlirAnalysis):
        raise Refusal("only MLIR holds kernels")
    buffer = analysis.buffer
    start = buffer.line_offset(line)
    text = buffer.slice(start, buffer.line_end(start))
    start += len(text) - len(text.lstrip())
    if kernel := kernel_in(analysis.op_at(start).form.attributes):
        return kernel
    raise Refusal(f"the op on line {line + 1} has no kernel in its 'backend_config'", start, start)
