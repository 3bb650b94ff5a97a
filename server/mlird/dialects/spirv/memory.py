"""Rules about the spirv dialect's pointers: variables, accesses, casts and barriers."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.origins import check_origins
from mlird.dialects.shared.types import is_a
from mlird.dialects.spirv.types import inner, is_composite, length, member, part, pointer
from mlird.ir.attributes import IntegerAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import FloatType, IntegerType, Type, VectorType
from mlird.sema.context import Context, sound

hooks = Hooks()

_ORDERINGS = ("Acquire", "Release", "AcquireRelease", "SequentiallyConsistent")
_UPDATES = ("And", "Or", "Xor", "IAdd", "ISub", "IIncrement", "IDecrement", "SMax", "SMin", "UMax", "UMin")
_SPECIFIC_STORAGE = ("Workgroup", "CrossWorkgroup", "Function")


def constant_operand(op: Op, context: Context, index: int) -> int | None:
    """The value of an operand; None if no `spirv.Constant` defines it."""
    source = context.value(op, index).defining_op
    if source is None or sound(source).name != "spirv.Constant":
        return None
    return source.form.attribute("value", IntegerAttr).value


def _pointee(form: Form, group: str) -> Type:
    return inner(form.type(group), "pointeeType")


def _flags(form: Form, name: str) -> list[str]:
    return form.keyword(name).split("|") if name in form.attributes else []


@hooks.rule("spirv.Variable")
def variable_is_local(form: Form) -> str | None:
    for storage in (part(form.type("pointer"), "storage"), form.keyword("storage_class")):
        if storage != "Function":
            return f"expects the storage class 'Function', but found '{storage}'; use 'spirv.GlobalVariable' for that"
    for name in ("descriptor_set", "binding", "built_in"):
        if name in form.attributes:
            return f"can't have '{name}', which is for a 'spirv.GlobalVariable'"
    return None


@hooks.context_rule("spirv.Variable")
def initializer_is_constant(op: Op, context: Context) -> str | None:
    return check_origins(
        op, context, "initializer", ("spirv.Constant", "spirv.mlir.referenceof", "spirv.mlir.addressof")
    )


@hooks.rule("spirv.Load", "spirv.Store", "spirv.INTEL.SubgroupBlockRead", "spirv.INTEL.SubgroupBlockWrite")
def value_matches_pointer(form: Form) -> str | None:
    wanted, found = _pointee(form, "ptr"), form.type("value")
    if "Block" in form.name and isinstance(found, VectorType):
        found = found.element
    return f"expects a value of the pointer's type {wanted}, but found {found}" if differ(wanted, found) else None


@hooks.rule("spirv.Load", "spirv.Store", "spirv.CopyMemory", "spirv.KHR.CooperativeMatrixLoad")
@hooks.rule("spirv.KHR.CooperativeMatrixStore")
def alignment_comes_with_its_flag(form: Form) -> str | None:
    aligned = "Aligned" in _flags(form, "memory_operand" if "Matrix" in form.name else "memory_access")
    if "Matrix" in form.name and "memory_operand" not in form.attributes:
        return None
    if aligned == ("alignment" in form.attributes):
        return None
    return "expects an alignment after 'Aligned'" if aligned else "expects 'Aligned' among the flags of an alignment"


@hooks.rule("spirv.KHR.CooperativeMatrixLoad", "spirv.KHR.CooperativeMatrixStore")
def matrix_access_is_plain(form: Form) -> str | None:
    pointee = _pointee(form, "pointer")
    if not isinstance(pointee, IntegerType | FloatType | VectorType):
        return f"expects a pointer to a number or a vector, but found one to {pointee}"
    flag = "MakePointerAvailable" if form.result_types else "MakePointerVisible"
    return f"can't have the flag '{flag}'" if flag in _flags(form, "memory_operand") else None


@hooks.rule("spirv.CopyMemory", "spirv.PtrCastToGeneric", "spirv.GenericCastToPtr", "spirv.GenericCastToPtrExplicit")
def pointees_agree(form: Form) -> str | None:
    groups = ("target", "source") if form.name == "spirv.CopyMemory" else ("pointer", "result")
    one, other = (_pointee(form, group) for group in groups)
    return f"expects pointers to one type, but found {one} and {other}" if differ(one, other) else None


@hooks.rule("spirv.PtrCastToGeneric", "spirv.GenericCastToPtr", "spirv.GenericCastToPtrExplicit")
def cast_has_one_generic_side(form: Form) -> str | None:
    storages = [part(form.type(group), "storage") for group in ("pointer", "result")]
    specific, generic = storages if form.name == "spirv.PtrCastToGeneric" else reversed(storages)
    if generic == "Generic" and specific in _SPECIFIC_STORAGE:
        return None
    sides = ["'Workgroup', 'CrossWorkgroup' or 'Function'", "'Generic'"]
    wanted = " to ".join(sides if form.name == "spirv.PtrCastToGeneric" else reversed(sides))
    return f"expects a cast from {wanted}, but found one from '{storages[0]}' to '{storages[1]}'"


@hooks.context_rule("spirv.ConvertPtrToU", "spirv.ConvertUToPtr")
def address_is_physical(op: Op, context: Context) -> str | None:
    address = op.form.type("pointer" if op.name.endswith("U") else "result")
    number = op.form.type_as("result" if op.name.endswith("U") else "operand", IntegerType)
    if number.signedness:
        return f"expects a signless integer, but found {number}"
    module = context.parent(op)
    while module.name != "spirv.module":
        module = context.parent(module)
    model = module.form.keyword("addressing_model")
    if model == "Logical" or (model == "PhysicalStorageBuffer64" and part(address, "storage") != model[:-2]):
        return f"expects a physical pointer, but {address} is not one under '{model}' addressing"
    return None


@hooks.context_rule("spirv.AccessChain", "spirv.PtrAccessChain", "spirv.InBoundsPtrAccessChain")
def chain_leads_to_result(op: Op, context: Context) -> str | None:
    form = op.form
    _, start, end = form.span("indices")
    reached = _pointee(form, "base_ptr")
    for position in range(start, end):
        if not is_composite(reached):
            return f"expects a composite for index #{position - start} to select from, but found {reached}"
        index = constant_operand(op, context, position) if is_a(reached, "spirv.struct") else 0
        if index is None:
            return f"expects index #{position - start}, which selects from a struct, to come from 'spirv.Constant'"
        if is_a(reached, "spirv.struct") and not 0 <= index < (length(reached) or 0):
            return f"expects an index below {length(reached)} into {reached}, but found {index}"
        reached = member(reached, index)
    wanted, found = pointer(reached, part(form.type("base_ptr"), "storage")), form.result_types[0]
    return f"expects the result type {wanted}, but found {found}" if differ(wanted, found) else None


@hooks.rule("spirv.ControlBarrier", "spirv.MemoryBarrier", "spirv.EXT.AtomicFAdd")
@hooks.rule(*(f"spirv.Atomic{name}" for name in _UPDATES))
def one_ordering_at_most(form: Form) -> str | None:
    flags = _flags(form, "memory_semantics" if "Barrier" in form.name else "semantics")
    found = [each for each in _ORDERINGS if each in flags]
    return f"expects at most one memory ordering, but found '{found[0]}' and '{found[1]}'" if found[1:] else None


@hooks.rule("spirv.EXT.EmitMeshTasks")
def payload_is_shared_with_tasks(form: Form) -> str | None:
    storage, wanted = part(form.type("payload"), "storage"), "TaskPayloadWorkgroupEXT"
    return None if storage == wanted else f"expects a payload in '{wanted}', but found '{storage}'"
