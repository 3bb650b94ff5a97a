"""Rules for the llvm dialect's constants, casts, aggregates, memory accesses and branches."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm import types as llvm
from mlird.dialects.llvm.syntax import DYNAMIC_INDEX, string_size
from mlird.dialects.shared import branches
from mlird.dialects.shared.matching import blame
from mlird.dialects.shared.types import is_a
from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DialectAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    UnknownAttr,
)
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import I8, FloatType, IntegerType, ShapedType, Type, VectorType, element_of
from mlird.sema.context import Context, sound
from mlird.sema.problems import Problem
from mlird.sema.traits import shown
from mlird.text.plurals import counted

hooks = Hooks()

_FLOAT_UPDATES = ("fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum")
_TOO_WEAK = ("not_atomic", "unordered")


@hooks.rule("llvm.mlir.constant")
def constant_fits_type(form: Form) -> str | None:
    value, result = form.attributes["value"], form.type("res")
    if isinstance(value, UnknownAttr | DialectAttr) or llvm.is_foreign(result):
        return None
    if isinstance(value, StringAttr):
        expected = llvm.array(string_size(value), I8)
        return f"expects the type {expected} for this string, but found {result}" if differ(result, expected) else None
    if is_a(result, "llvm.struct"):
        return _struct_misfit(value, result) or _members_misfit(value, result)
    if isinstance(value, IntegerAttr):
        return None if isinstance(result, IntegerType) else f"expects an integer type for an integer, not {result}"
    if isinstance(value, FloatAttr):
        return _float_misfit(value.type, result)
    if isinstance(value, ElementsAttr):
        if isinstance(result, VectorType) and any(result.scalable) and len(set(value.integers or ())) > 1:
            return "expects one value for all elements of a scalable vector, but found several"
        return _elements_misfit(value.type, result)
    if isinstance(value, ArrayAttr):
        return _list_misfit(value, result)
    return f"expects a number, a string, a list or an elements literal, but found {value.text}"


def _struct_misfit(value: Attribute, struct: Type) -> str | None:
    count = len(llvm.members(struct))
    fits = isinstance(value, ArrayAttr) and len(value.elements) == count
    return None if fits else f"expects a list of {counted(count, 'value')} for {struct}"


def _members_misfit(value: Attribute, struct: Type) -> str | None:
    for each, member in zip(value.elements if isinstance(value, ArrayAttr) else (), llvm.members(struct), strict=True):
        if isinstance(each, UnknownAttr) or llvm.is_foreign(member):
            continue
        if not isinstance(member, IntegerType | FloatType):
            return f"expects a struct of integers and floats, but found the member {member}"
        if not isinstance(each, IntegerAttr | FloatAttr) or differ(each.type, member):
            return f"expects a number of type {member} for that member of {struct}, but found {shown(each)}"
    return None


def _list_misfit(value: Attribute, result: Type) -> str | None:
    """Nested lists for an array of structs. `#llvm.zero` and its kin stand for any part."""
    if isinstance(value, UnknownAttr | DialectAttr) or llvm.is_foreign(result):
        return None
    if is_a(result, "llvm.struct"):
        return _struct_misfit(value, result)
    if not is_a(result, "llvm.array"):
        return f"expects a struct or an array of structs for a list, but found {result}"
    length, element = llvm.array_parts(result)
    if not isinstance(value, ArrayAttr) or len(value.elements) != length:
        return f"expects a list of {counted(length, 'value')} for {result}"
    return next(filter(None, (_list_misfit(each, element) for each in value.elements)), None)


def _float_misfit(literal: Type, result: Type) -> str | None:
    if isinstance(literal, FloatType) and isinstance(result, FloatType) and literal is not result:
        return f"expects the type {literal} for a value of that type, but found {result}"
    if isinstance(literal, FloatType) and isinstance(result, IntegerType) and literal.width != result.width:
        return f"expects a type of {literal.width} bits for a value of type {literal}, but found {result}"
    return None


def _elements_misfit(literal: Type, result: Type) -> str | None:
    if not isinstance(result, VectorType) and not is_a(result, "llvm.array"):
        return f"expects a vector or an array for an elements literal, but found {result}"
    count, element = 1, result
    while is_a(element, "llvm.array"):
        length, element = llvm.array_parts(element)
        count *= length
    if not isinstance(literal, ShapedType) or (isinstance(element, VectorType) and any(element.scalable)):
        return None
    if isinstance(element, VectorType):
        count, element = count * (element.element_count or 0), element.element
    if literal.element_count not in (None, count):
        return f"expects a value of {counted(count, 'element')} for {result}, but found {literal.element_count}"
    if isinstance(literal.element, IntegerType) and isinstance(element, FloatType):
        return f"expects integer elements for a literal of integers, but found {element}"
    return _float_misfit(literal.element, element)


@hooks.rule("llvm.sext", "llvm.zext")
def extension_widens(form: Form) -> str | None:
    source, result = form.type("arg"), form.type("res")
    if _lanes(source) != _lanes(result):
        return f"expects its operand and result to have one shape, but found {source} and {result}"
    narrow, wide = element_of(source), element_of(result)
    if isinstance(narrow, IntegerType) and isinstance(wide, IntegerType) and wide.width <= narrow.width:
        return f"expects a result wider than {narrow}, but found {wide}"
    return None


def _lanes(subject: Type) -> tuple[tuple[int, ...], tuple[bool, ...]] | None:
    return (subject.shape, subject.scalable) if isinstance(subject, VectorType) else None


@hooks.rule("llvm.bitcast")
def bitcast_keeps_pointers(form: Form) -> str | None:
    source, result = form.type("arg"), form.type("res")
    is_pointer = is_a(element_of(source), "llvm.ptr")
    if is_pointer != is_a(element_of(result), "llvm.ptr"):
        return f"can cast a pointer only to or from a pointer, but found {source} and {result}"
    if is_pointer and isinstance(source, VectorType) != isinstance(result, VectorType):
        return f"can't cast between a pointer and a vector of pointers, but found {source} and {result}"
    if is_pointer and llvm.address_space(element_of(source)) != llvm.address_space(element_of(result)):
        return f"can't change the address space from {source} to {result}; 'llvm.addrspacecast' does that"
    return None


@hooks.rule("llvm.extractvalue", "llvm.insertvalue")
def position_names_member(form: Form) -> str | None:
    if part := llvm.incompatible_part(form.type("container")):
        return f"expects LLVM-compatible members in {form.type('container')}, but found {part}"
    member = llvm.member_at(form.type("container"), form.integers("position"))
    if isinstance(member, str):
        return member
    found = form.type("res" if form.name == "llvm.extractvalue" else "value")
    return f"expects the type {member} at this position, but found {found}" if differ(member, found) else None


@hooks.rule("llvm.getelementptr")
def indices_follow_type(form: Form) -> str | None:
    indices, current = form.integers("rawConstantIndices"), form.type_attribute("elem_type", Type)
    if (dynamic := indices.count(DYNAMIC_INDEX)) != form.count("dynamicIndices"):
        return f"expects {counted(dynamic, 'index value')}, but found {form.count('dynamicIndices')}"
    for position, index in enumerate(indices[1:], 1):
        if isinstance(current, VectorType):
            current = current.element
        elif is_a(current, "llvm.array"):
            current = llvm.array_parts(current)[1]
        elif not is_a(current, "llvm.struct"):
            return f"has too many indices: index #{position} would go into {current}"
        elif index == DYNAMIC_INDEX:
            return f"expects index #{position} to be a constant, because it picks a member of {current}"
        else:
            members = llvm.members(current)
            if not 0 <= index < len(members):
                return f"expects index #{position} to be below {len(members)} for {current}, but found {index}"
            current = members[index]
    return None


@hooks.rule("llvm.load", "llvm.inttoptr")
def only_pointers_are_dereferenceable(form: Form) -> str | None:
    if "dereferenceable" not in form.attributes or is_a(form.type("res"), "llvm.ptr"):
        return None
    return f"expects a pointer as its result, since it is 'dereferenceable', but found {form.type('res')}"


@hooks.rule("llvm.inline_asm")
def assembly_need_not_be_tail_call(form: Form) -> str | None:
    return "can't be a 'musttail' call" if form.keyword("tail_call_kind") == "musttail" else None


@hooks.rule("llvm.shufflevector")
def scalable_shuffle_is_splat(form: Form) -> str | None:
    if any(form.type_as("v1", VectorType).scalable) and any(form.integers("mask")):
        return "expects a mask of zeros for a scalable vector"
    return None


@hooks.rule("llvm.load", "llvm.store")
def atomic_access_is_complete(form: Form) -> str | None:
    ordering = form.keyword("ordering") if "ordering" in form.attributes else "not_atomic"
    if ordering == "not_atomic":
        return "can have a 'syncscope' only if it is atomic" if "syncscope" in form.attributes else None
    if ordering in ("acq_rel", "release" if form.name.endswith("load") else "acquire"):
        return f"can't have the ordering '{ordering}'"
    if "alignment" not in form.attributes:
        return "is atomic, so it needs an 'alignment'"
    if form.name.startswith("ptr."):
        return None
    return _atomic_misfit(form.type("res" if form.name == "llvm.load" else "value"))


def _atomic_misfit(subject: Type) -> str | None:
    if llvm.is_foreign(subject) or is_a(subject, "llvm.ptr", "llvm.ppc_fp128"):
        return None
    if isinstance(subject, IntegerType | FloatType) and subject.width >= 8 and subject.width.bit_count() == 1:
        return None
    return f"expects a pointer, or a number of 8, 16, 32, ... bits, for an atomic access, but found {subject}"


def _weak_ordering(form: Form, name: str) -> str | None:
    ordering = form.keyword(name)
    return f"expects an ordering of at least 'monotonic', but found '{ordering}'" if ordering in _TOO_WEAK else None


@hooks.rule("llvm.atomicrmw")
def update_fits_value(form: Form) -> str | None:
    kind, value = form.keyword("bin_op"), form.type("val")
    if kind == "xchg":
        return _atomic_misfit(value) or _weak_ordering(form, "ordering")
    if kind in _FLOAT_UPDATES and element_of(value).text not in llvm.FLOATS:
        return f"expects floats for '{kind}', but found {value}"
    if kind not in _FLOAT_UPDATES and value.text not in ("i8", "i16", "i32", "i64"):
        return f"expects i8, i16, i32 or i64 for '{kind}', but found {value}"
    return _weak_ordering(form, "ordering")


@hooks.rule("llvm.cmpxchg")
def exchange_is_ordered(form: Form) -> str | None:
    if (failure := form.keyword("failure_ordering")) in ("release", "acq_rel"):
        return f"can't have the ordering '{failure}' for failure"
    weak = _weak_ordering(form, "success_ordering") or _weak_ordering(form, "failure_ordering")
    return weak or _atomic_misfit(form.type("val"))


@hooks.rule("llvm.fence")
def fence_is_ordered(form: Form) -> str | None:
    if (ordering := form.keyword("ordering")) in (*_TOO_WEAK, "monotonic"):
        return f"expects 'acquire', 'release', 'acq_rel' or 'seq_cst', but found '{ordering}'"
    return None


@hooks.rule("llvm.intr.masked.gather", "llvm.intr.masked.scatter")
def pointer_for_each_lane(form: Form) -> str | None:
    data, pointers = form.type("res" if form.name.endswith("gather") else "value"), form.type("ptrs")
    return None if _lanes(data) == _lanes(pointers) else f"expects a pointer for each lane of {data}, not {pointers}"


@hooks.rule("llvm.intr.sincos")
def sincos_gives_pair(form: Form) -> str | None:
    operand, result = form.operand_types[0], form.type("res")
    if is_a(result, "llvm.struct"):
        members = llvm.members(result)
        if len(members) == 2 and not any(differ(each, operand) for each in members):
            return None
    return f"expects a struct of two {operand} as its result, but found {result}"


hooks.rule("llvm.cond_br", "llvm.switch", "llvm.invoke")(branches.weight_for_each_successor)
hooks.rule("llvm.switch")(branches.cases_match_flag)
hooks.context_rule("llvm.br")(branches.branch_matches_block)
hooks.context_rule("llvm.cond_br", "llvm.invoke")(branches.branches_match_blocks)
hooks.context_rule("llvm.switch")(branches.switch_matches_blocks)


@hooks.context_rule("llvm.indirectbr")
def targets_match_blocks(op: Op, context: Context) -> Problem | None:
    return branches.check_successors(op, context, branches.segments(op.form, "succOperands", "indbr_operand_segments"))


@hooks.context_rule("llvm.func")
def unwinding_reaches_landingpad(op: Op, context: Context) -> Problem | None:
    """A rule of the function, because it looks at the ops of two blocks."""
    if "personality" not in op.form.attributes:
        return None
    for block in op.regions[0].blocks:
        if block.ops and (last := block.ops[-1]).name == "llvm.invoke":
            target = context.successor(sound(last), 1)
            if target.ops and sound(target.ops[0]).name != "llvm.landingpad":
                return Problem("op-rule", "'llvm.invoke' must unwind to a block that starts with a landingpad", last)
    return None


@hooks.context_rule("llvm.func")
def exceptions_have_one_type(op: Op, context: Context) -> Problem | None:
    if "personality" not in op.form.attributes:
        return None
    first: Type | None = None
    # A landingpad that is unwound to starts its block, and a resumption ends one.
    for inner in (each for block in op.regions[0].blocks for each in block.ops[:1] + block.ops[1:][-1:]):
        if inner.name in ("llvm.landingpad", "llvm.resume"):
            found = sound(inner).form.type("res" if inner.name == "llvm.landingpad" else "value")
            if differ(first, found):
                return blame(inner, f"expects the type {first} of this function's other exceptions, but found {found}")
            first = found
    return None
