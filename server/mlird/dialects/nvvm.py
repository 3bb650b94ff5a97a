"""The nvvm dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm import types as llvm
from mlird.ir.attributes import UNIT, DialectAttr
from mlird.ir.equality import differ
from mlird.ir.form import Finding, Form
from mlird.ir.types import I1, I32, Type, VectorType
from mlird.sema.conformance import dropped_rule
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_FRAGMENTS = {"A": "operandA", "B": "operandB", "C": "operandC"}
_EXTRA_OPERANDS = {
    "sparseMetadata": ("sparseMetadata",),
    "selector": ("sparsitySelector",),
    "scaleA": ("scaleAData", "byteIdA", "threadIdA"),
    "scaleB": ("scaleBData", "byteIdB", "threadIdB"),
}
_PTX_TYPES = {"f64": "f64", "f16": "f16", "vector<2xf16>": "f16", "f32": "tf32"}
"""The multiplicand type that the type of a register implies."""
_PTX_BITS = {"f16": 16, "bf16": 16, "tf32": 32, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}
_WARP_BITS = 32 * 32
"""What one register of each thread holds."""
_NARROW_CONVERSIONS = {
    **dict.fromkeys(("f32x2.to.f4x2", "f32x4.to.f4x4", "f4x2.to.f16x2"), ("f4E2M1FN",)),
    **dict.fromkeys(("f32x2.to.f6x2", "f32x4.to.f6x4", "f6x2.to.f16x2"), ("f6E2M3FN", "f6E3M2FN")),
    **dict.fromkeys(("f16x2.to.f8x2", "f32x4.to.f8x4", "f8x2.to.f16x2"), ("f8E4M3FN", "f8E5M2")),
    **dict.fromkeys(("bf16x2.to.f8x2", "f8x2.to.bf16x2"), ("f8E8M0FNU",)),
    "f32x2.to.f8x2": ("f8E4M3FN", "f8E5M2", "f8E8M0FNU"),
}


@hooks.syntax("nvvm.mma.sync", "nvvm.mma.sp.sync", "nvvm.mma.block_scale", "nvvm.mma.sp.block_scale")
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


@hooks.rule("nvvm.shfl.sync")
def shuffle_gives_value(form: Form) -> str | None:
    value = form.type("val")
    return _result_misfit(form, llvm.struct([value, I1]) if "return_value_and_is_valid" in form.attributes else value)


@hooks.rule("nvvm.vote.sync")
def vote_gives_mask_or_flag(form: Form) -> str | None:
    return _result_misfit(form, I32 if form.keyword("kind") == "ballot" else I1)


@hooks.rule("nvvm.match.sync")
def match_gives_mask(form: Form) -> str | None:
    return _result_misfit(form, llvm.struct([I32, I1]) if form.keyword("kind") == "all" else I32)


@hooks.rule("nvvm.cp.async.shared.global")
def copy_size_is_supported(form: Form) -> str | None:
    size, sizes = form.integer("size"), (16,) if form.keyword("modifier") == "cg" else (4, 8, 16)
    return None if size in sizes else f"expects a size of {' or '.join(map(str, sizes))} bytes, but found {size}"


@hooks.rule("nvvm.setmaxregister")
def register_count_is_supported(form: Form) -> str | None:
    count = form.integer("regCount")
    return None if count in range(24, 257, 8) else f"expects a multiple of 8 from 24 to 256, but found {count}"


@hooks.rule(*(f"nvvm.convert.{name}" for name in _NARROW_CONVERSIONS))
def narrow_type_is_supported(form: Form) -> str | None:
    allowed = _NARROW_CONVERSIONS[form.name.removeprefix("nvvm.convert.")]
    found = form.type_attribute("dstTy" if "dstTy" in form.attributes else "srcType", Type)
    return (
        f"expects the type {' or '.join(allowed)}, but found {found}"
        if found.exact and found.text not in allowed
        else None
    )


@hooks.rule("nvvm.ldmatrix")
def loaded_registers_match_count(form: Form) -> str | None:
    count, shape = form.integer("num"), form.attribute("shape", DialectAttr).parameters or {}
    if count not in (1, 2, 4):
        return f"expects 1, 2 or 4 as 'num', but found {count}"
    if (shape.get("m"), shape.get("n")) == (16, 16):
        count *= 2
    elif shape.get("m") != 8:
        return None
    return _result_misfit(form, I32 if count == 1 else llvm.struct([I32] * count))


@hooks.rule("nvvm.stmatrix")
def stored_registers_are_few(form: Form) -> str | None:
    count = form.count("sources")
    return None if count in (1, 2, 4) else f"expects 1, 2 or 4 values to store, but found {count}"


@hooks.rule("nvvm.mma.sync")
def registers_hold_matrices(form: Form) -> str | None:
    shape, kind = form.attribute("shape", DialectAttr).parameters or {}, form.keyword("multiplicandAPtxType")
    if shape.get("m") != 16 or shape.get("n") != 8 or kind not in _PTX_BITS or "k" not in shape:
        return None
    bits = shape["k"] * _PTX_BITS[kind]
    halves = kind == "f16" and form.count("operandC") and isinstance(form.type("operandC"), VectorType)
    wanted = {"A": 16 * bits // _WARP_BITS, "B": 8 * bits // _WARP_BITS, "C": 2 if halves else 4}
    for word, group in _FRAGMENTS.items():
        if (found := form.count(group)) != wanted[word]:
            return f"expects {counted(wanted[word], 'register')} in '{word}' for this shape, but found {found}"
    return None


@hooks.rule("nvvm.wmma.load", "nvvm.wmma.store")
def matrix_is_in_reachable_memory(form: Form) -> str | None:
    space = llvm.address_space(form.type("ptr"))
    return None if space in (0, 1, 3) else f"expects a pointer into the address space 0, 1 or 3, but found {space}"


@hooks.rule("nvvm.barrier")
def barrier_parts_come_together(form: Form) -> Finding | str | None:
    if form.count("numberOfThreads") and not form.count("barrierId"):
        return dropped_rule(form, "has a number of threads, so it needs a barrier's id")
    if bool(form.count("reductionPredicate")) != ("reductionOp" in form.attributes):
        return "expects both a kind of reduction and a predicate, or neither"
    return None
