"""Prints a refreshed document as IR. Each function raises `Refusal` when it can't."""

from __future__ import annotations

from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language


def toy_ir(document: Document, name: str, *, infer_shapes: bool = False, debuginfo: bool = False) -> str:
    """The toy dialect for a Toy program. `name` is the file name to put in locations."""
    from mlird.toy.analysis import ToyAnalysis
    from mlird.toy.emit import emit

    if document.obstacle:
        raise Refusal(document.obstacle.message)
    if not isinstance(document.analysis, ToyAnalysis):
        raise Refusal("only a Toy program can be emitted, and this file is MLIR")
    return emit(document.analysis, infer_shapes=infer_shapes, debuginfo=debuginfo, path=name)


def toy_view(document: Document, name: str, *, infer_shapes: bool = False) -> str:
    """Likewise for an editor, which shows a refusal away from the program, so its reason names the line."""
    try:
        return toy_ir(document, name, infer_shapes=infer_shapes)
    except Refusal as refusal:
        if document.obstacle or document.language is not Language.TOY:
            raise
        line = document.buffer.line_of(refusal.start) + 1
        raise Refusal(f"line {line}: {refusal.message}", refusal.start, refusal.end) from None


def toy_origins(document: Document, *, infer_shapes: bool = False) -> list[tuple[int, int] | None]:
    """For each line of the view, the stretch of the program that it comes from."""
    from mlird.toy.analysis import ToyAnalysis
    from mlird.toy.emit import emit_lines

    lines = emit_lines(document.analysis, infer_shapes) if isinstance(document.analysis, ToyAnalysis) else []
    return [(node.start, node.end) if node else None for _, node in lines]


def generic_form(document: Document, name: str, *, debuginfo: bool = False) -> str:
    """The generic form of either language. An MLIR document need not be refreshed."""
    from mlird.dialects.bundled import bundled_registry
    from mlird.view.generic import print_generic

    if document.language is Language.MLIR:
        from mlird.workspace.programs.inquiry import Consultation

        registry, consult = (
            document.workspace.registry_for(document.path),
            Consultation(document.workspace, document.path),
        )
        try:
            return print_generic(document.buffer.text, registry, debuginfo=debuginfo, path=name, consult=consult)
        except Refusal as refusal:
            raise Refusal(refusal.message + consult.remark, refusal.start, refusal.end) from None
    emitted = toy_ir(document, name, debuginfo=debuginfo)
    try:
        # Not the project's dialects: it may have a `toy` of its own.
        return print_generic(emitted, bundled_registry(document.workspace.without), debuginfo=debuginfo, path=name)
    except Refusal as refusal:
        # Its offsets lie in the emitted text, which the user never sees.
        raise Refusal(f"in the IR of this program: {refusal.message}") from None


def kernel_form(document: Document, line: int, *, debuginfo: bool = False) -> str:
    """The generic form of the kernel that the op on a line holds. The document need not be refreshed."""
    from mlird.workspace.documents.bytecode import text_of_bytecode
    from mlird.workspace.documents.kernels import kernel_on

    document.refresh()
    data, workspace, path = memoryview(kernel_on(document.analysis, line)), document.workspace, document.path
    try:
        kernel = Document(workspace, text_of_bytecode(data, path, workspace, keeps_weights=True), Language.MLIR, path)
        return generic_form(kernel, "-", debuginfo=debuginfo)
    except Refusal as refusal:
        start = document.buffer.line_offset(line)
        raise Refusal(f"in this kernel: {refusal.message}", start, start) from None
