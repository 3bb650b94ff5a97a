"""The nvvm dialect."""

from __future__ import annotations

from mlird.dialects.llvm import types as llvm
from mlird.ir.attributes import UNIT
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import I1, I32, Type
from mlird.sema.rules import rule
from mlird.syntax.hooks import syntax
from mlird.syntax.op_parser import OpParser

_FRAGMENTS = {"A": "operandA", "B": "operandB", "C": "operandC"}
_EXTRA_OPERANDS = {
    "sparseMetadata": ("sparseMetadata",),
    "selector": ("sparsitySelector",),
    "scaleA": ("scaleAData", "byteIdA", "threadIdA"),
    "scaleB": ("scaleBData", "byteIdB", "threadIdB"),
}
_PTX_TYPES = {"f64": "f64", "f16": "f16", "vector<2xf16>": "f16", "f32": "tf32"}
"""The multiplicand type that the type of a register implies."""


@syntax("nvvm.mma.sync", "nvvm.mma.sp.sync", "nvvm.mma.block_scale", "nvvm.mma.sp.block_scale")
def matrix_multiply(p: OpParser) -> None:
    """`A[registers] B[registers] C[registers] name[operands] ... {...} : (type, type, type) -> type`"""
    for word, group in _FRAGMENTS.items():
        p.expect(word)
        p.add(group, p.operands("[") if p.at("[") else [])
    declared = {group.name for group in p.definition.operands}
    for word, groups in _EXTRA_OPERANDS.items():
        if groups[0] in declared:
            start = p.pos
            p.expect(word)
            uses = p.operands("[")
            if len(uses) != len(groups):
                p.fail(f"expected {len(groups)} in '{word}', but found {len(uses)} values", start)
            p.uses.update({group: [use] for group, use in zip(groups, uses, strict=True)})
    p.attr_dict()
    p.expect(":")
    start, signature = p.pos, p.function_type()
    if len(signature.inputs) != len(_FRAGMENTS):
        p.fail(f"expected a type for each of A, B and C, but found {len(signature.inputs)}", start)
    for (word, group), register in zip(_FRAGMENTS.items(), signature.inputs, strict=True):
        p.add(group, p.uses[group], register)
        name = f"multiplicand{word}PtxType"
        if word != "C" and name not in p.attributes and register.text in _PTX_TYPES:
            p.set_enum(name, _PTX_TYPES[register.text])
    p.typed["res"] = signature.results
    if p.form.name == "nvvm.mma.sp.block_scale":
        p.attributes["orderedMetadata"] = UNIT


def _result_misfit(form: Form, expected: Type) -> str | None:
    found = form.result_types[0]
    return f"expects the result type {expected}, but found {found}" if differ(found, expected) else None


@rule("nvvm.shfl.sync")
def shuffle_gives_value(form: Form) -> str | None:
    value = form.type("val")
    return _result_misfit(form, llvm.struct([value, I1]) if "return_value_and_is_valid" in form.attributes else value)


@rule("nvvm.vote.sync")
def vote_gives_mask_or_flag(form: Form) -> str | None:
    return _result_misfit(form, I32 if form.keyword("kind") == "ballot" else I1)


@rule("nvvm.match.sync")
def match_gives_mask(form: Form) -> str | None:
    return _result_misfit(form, llvm.struct([I32, I1]) if form.keyword("kind") == "all" else I32)


@rule("nvvm.cp.async.shared.global")
def copy_size_is_supported(form: Form) -> str | None:
    size, sizes = form.integer("size"), (16,) if form.keyword("modifier") == "cg" else (4, 8, 16)
    return None if size in sizes else f"expects a size of {' or '.join(map(str, sizes))} bytes, but found {size}"


@rule("nvvm.setmaxregister")
def register_count_is_supported(form: Form) -> str | None:
    count = form.integer("regCount")
    return None if count in range(24, 257, 8) else f"expects a multiple of 8 from 24 to 256, but found {count}"
