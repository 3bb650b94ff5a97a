"""The hover of the keyword that starts a builtin attribute or a location."""

from __future__ import annotations

from mlird.ide.markdown import code_block, paragraphs
from mlird.ide.mlir.place import token_at
from mlird.ide.results import Hover
from mlird.sema.analysis import MlirAnalysis

# By the keyword and the bracket that must follow it, since a dialect may use the same word for something else.
_KEYWORDS = {
    "dense<": (
        "dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>",
        "A constant with a value for each element. A single value fills the whole shape, and a string that starts "
        "with `0x` holds the raw bytes.",
    ),
    "dense_resource<": (
        "dense_resource<name> : tensor<4xf32>",
        "A constant whose bytes are kept under this name, in the file's `{-# dialect_resources #-}` section.",
    ),
    "sparse<": (
        "sparse<[[0, 1], [2, 0]], [5, 7]> : tensor<3x2xi32>",
        "A constant given as a list of positions and a list of their values. All other elements are zero.",
    ),
    "array<": ("array<i64: 1, 2, 3>", "A flat list of integers or floats, all of the type before the colon."),
    "affine_map<": (
        "affine_map<(d0, d1)[s0] -> (d0 + s0, d1 floordiv 2)>",
        "A function from dimensions, in `(...)`, and symbols, in `[...]`, to a list of indices. A symbol's value "
        "stays fixed while the dimensions vary.",
    ),
    "affine_set<": (
        "affine_set<(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)>",
        "The points whose dimensions, in `(...)`, and symbols, in `[...]`, meet every constraint after the colon.",
    ),
    "strided<": (
        "strided<[8, 1], offset: 4>",
        "A memref layout. An element lies at the offset plus each index times its stride, counted in elements. "
        "`?` stands for a number that is known only at run time.",
    ),
    "distinct[": (
        "distinct[0]<attribute>",
        "An attribute with an identity: it equals only those that have the same number in this file.",
    ),
    "loc(": ('loc("model.py":3:7)', "Where an op or argument came from. It has no effect on what the IR computes."),
    "callsite(": ("callsite(callee at caller)", "A location inside a function, with that of the call that led there."),
    "fused[": ("fused[first, second]", "Several locations as one, as for an op that was made from several."),
    "fused<": ("fused<attribute>[first, second]", "Several locations as one, with an attribute that says more."),
}


def builtin_attribute_hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    found = token_at(analysis, offset)
    if found is None:
        return None
    start, word = found
    end = start + len(word)
    entry = _KEYWORDS.get(word + analysis.buffer.slice(end, end + 1))
    # The LLVM dialect's types drop their prefix inside each other: `!llvm.struct<(array<4 x i8>)>`.
    if entry is None or (word == "array" and not analysis.buffer.slice(end + 1, end + 2).isalpha()):
        return None
    example, meaning = entry
    return Hover(start, end, paragraphs(code_block(word), meaning, "For example:", code_block(example)))
