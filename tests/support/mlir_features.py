"""Drives the editor features for MLIR."""

from mlird.ide.mlir.completion import completion
from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.folding import folding
from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.ide.mlir.links import links
from mlird.ide.mlir.outline import outline
from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.ide.mlir.references import references
from mlird.ide.mlir.rename import prepare_rename, rename
from mlird.ide.mlir.selection import selection
from mlird.ide.mlir.semantic_tokens import semantic_tokens
from mlird.ide.mlir.signature_help import signature_help
from mlird.text.diagnostics import Refusal

SAMPLE = """\
#map = affine_map<(d0) -> (d0 + 1)>
!vec = vector<4xf32>
module @outer {
  memref.global "private" @table : memref<4xf32> = dense<1.0>
  // Sums a buffer: naïve.
  func.func @sum(%m: memref<?xf32>, %v: !vec, %flag: i1) -> f32 {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32 loc(#here)
    %n = memref.dim %m, %c0 : memref<?xf32>
    %one = affine.apply #map(%c0)
    %r:2 = scf.for %i = %c0 to %n step %one iter_args(%a = %zero, %b = %zero) -> (f32, f32) {
      %x = memref.load %m[%i] : memref<?xf32>
      %s = arith.addf %a,
             %x fastmath<fast> : f32
      scf.yield %s, %b : f32, f32
    }
    %t = memref.get_global @table : memref<4xf32>
    cf.cond_br %flag, ^done(%r#0 : f32), ^done(%r#1 : f32)
  ^done(%out: f32):
    %g = "acme.mix"(%out) {peer = @outer::@"other one"} : (f32) -> f32
    return %g : f32
  }
  "func.func"() <{function_type = () -> (), sym_name = "other one", sym_visibility = "private"}> ({}) : () -> ()
}
#here = loc("model.py":3:7)
"""


def applied(text, edits):
    for edit in sorted(edits, key=lambda each: each.start, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def ask_at(analysis, offset):
    """Asks for every feature that takes a cursor, and checks what the protocol requires of the answers."""
    buffer = analysis.buffer
    if shown := hover(analysis, offset):
        assert shown.markdown and 0 <= shown.start <= offset
    definition(analysis, offset)
    references(analysis, offset)
    offered = completion(analysis, offset)
    assert buffer.line_start(offset) <= offered.start <= offset <= offered.end <= buffer.line_end(offset)
    if signature := signature_help(analysis, offset):
        assert all(0 <= each.start < each.end <= len(signature.label) for each in signature.parameters)
    inner = (offset, offset)
    for span in selection(analysis, offset):
        assert span.start <= inner[0] and inner[1] <= span.end
        inner = span
    try:
        if prepare_rename(analysis, offset):
            assert rename(analysis, offset, "fresh")
    except Refusal as refusal:
        assert refusal.message


def ask_whole(analysis):
    """Likewise for the features that take a range or the whole file."""
    buffer, size = analysis.buffer, len(analysis.buffer)
    reached = 0
    for start, end, _, _ in semantic_tokens(analysis, 0, size):
        assert reached <= start < end <= size
        reached = end
    pending = outline(analysis)
    while pending:
        symbol = pending.pop()
        assert symbol.name and symbol.start <= symbol.name_start <= symbol.name_end <= symbol.end
        pending += symbol.children
    assert all(0 <= fold.start <= fold.end <= size for fold in folding(analysis))
    assert all(not buffer.slice(e.start, e.end).strip() for e in formatting(analysis, "  ", range(len(buffer))).edits)
    inlay_hints(analysis, 0, size)
    links(analysis)
    quick_fixes(analysis, 0, size)
