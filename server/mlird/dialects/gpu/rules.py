"""Rules for the gpu dialect's ops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from mlird.dialects.func import return_matches_function
from mlird.dialects.hooks import Hooks
from mlird.dialects.memref.accesses import allocation_has_all_operands
from mlird.dialects.memref.layouts import check_last_stride
from mlird.dialects.shared.annotations import op_is_annotated_well
from mlird.dialects.shared.functions import signature_of
from mlird.dialects.shared.matching import blame, check_yield, mismatch, required_terminator
from mlird.dialects.shared.shapes import check_compatible_shapes, check_elements
from mlird.ir.attributes import ArrayAttr, DialectAttr, IntegerAttr, SymbolRefAttr, UnknownAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, FloatType, IntegerType, MemRefType, Type, VectorType, element_of
from mlird.sema.context import Context, declared_here, entry_block, sound, terminator
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

hooks.rule("gpu.module")(op_is_annotated_well)

_SHARED_MEMORY = 3
_FLOAT_REDUCTIONS = ("minnumf", "maxnumf", "minimumf", "maximumf")
_INTEGER_REDUCTIONS = ("minsi", "minui", "maxsi", "maxui", "and", "or", "xor")


def gpu_address_space(memref: MemRefType) -> str | None:
    """The case of its `#gpu.address_space`; None if it has no memory space or another kind."""
    space = memref.space
    if isinstance(space, UnknownAttr):
        raise Unknown
    if isinstance(space, DialectAttr) and space.name == "gpu.address_space":
        return space.body.strip("<> ")
    return None


def check_shared_memory(memref: MemRefType) -> str | None:
    numbered = isinstance(memref.space, IntegerAttr) and memref.space.value == _SHARED_MEMORY
    if numbered or gpu_address_space(memref) == "workgroup":
        return None
    return f"expects a memref in shared memory (space 3, or #gpu.address_space<workgroup>), but found {memref}"


hooks.context_rule("gpu.return")(return_matches_function)


@hooks.context_rule("gpu.func")
def function_is_launchable(op: Op, context: Context) -> str | None:
    signature = signature_of(op)
    if signature.results and "gpu.kernel" in op.form.attributes:
        return f"is a kernel, so it can't have results, but has {len(signature.results)}"
    if not op.regions[0].blocks and op.regions[0].closed:
        return "needs a body"
    return _attribution_misfit(op, len(signature.inputs))


@hooks.context_rule("gpu.launch")
def body_is_launchable(op: Op, context: Context) -> str | Problem | None:
    for block in op.regions[0].blocks:
        last = block.ops[-1] if block.ops else None
        leaves = last is not None and last.form.has_trait("Terminator") and not sound(last).form.successors
        if last and leaves and last.name != "gpu.terminator":
            return blame(last, "can't end the body of 'gpu.launch'; expected 'gpu.terminator'", "wrong-terminator")
    if (found := len(entry_block(op.regions[0]).arguments)) < 12:
        return f"expects at least 12 block arguments, for its ids and sizes, but found {found}"
    return _attribution_misfit(op, 18 if op.form.count("clusterSizeX") else 12)


@hooks.rule("gpu.launch")
def cluster_has_all_sizes(form: Form) -> str | None:
    found = sum(form.count(f"clusterSize{axis}") for axis in "XYZ")
    return None if found in (0, 3) else f"expects 3 cluster sizes or none, but found {found}"


@hooks.rule("gpu.module")
def targets_belong_to_dialects(form: Form) -> str | None:
    for each in form.attribute("targets", ArrayAttr).elements:
        if not isinstance(each, DialectAttr | UnknownAttr):
            return f"expects a target such as #nvvm.target, but found {each.short_text}"
    return None


def _attribution_misfit(op: Op, first: int) -> str | None:
    shared = op.form.integer("workgroup_attributions")
    for index, buffer in enumerate(known(entry_block(op.regions[0]).argument_types[first:])):
        expected = "workgroup" if index < shared else "private"
        if not isinstance(buffer, MemRefType):
            return f"expects a memref as a {expected} buffer, but found {buffer}"
        if (space := gpu_address_space(buffer)) not in (None, expected):
            return f"expects a {expected} buffer in the address space '{expected}', but found '{space}'"
    return None


@hooks.context_rule("gpu.launch_func")
def launch_matches_kernel(op: Op, context: Context) -> str | Problem | None:
    module, depth = context.parent(op), 0
    while module.name != "builtin.module":
        module, depth = context.parent(module), depth + 1
    if "gpu.container_module" not in module.form.attributes:
        return "needs the module around it to have the attribute 'gpu.container_module'"
    reference = op.form.attribute("kernel", SymbolRefAttr)
    # MLIR follows the reference only from the top level of a function.
    if depth != 1:
        return None
    container = context.symbol(op, reference.path[:1], module)
    if container is not None and container.name == "gpu.binary":
        return None
    if container is not None and container.name != "gpu.module":
        misfit = f"expects '@{reference.path[0]}' to be a 'gpu.module', but it is a '{container.name}'"
        return blame(op, misfit, "symbol-kind", declared_here(container))
    kernel = container and context.symbol(op, reference.path, module)
    if kernel is None:
        return context.undefined_symbol(op, reference, "kernel")
    if kernel.form.attributes.keys().isdisjoint(("gpu.kernel", "kernel")):  # A property in versions after 22.
        return blame(op, f"expects '{reference.text}' to be marked as a kernel", "symbol-kind", declared_here(kernel))
    if kernel.name != "gpu.func":
        return None
    source = f"the parameters of '{reference.text}'"
    message = mismatch(op.form.types("kernelOperands"), signature_of(kernel).inputs, "argument", source)
    return blame(op, message, "call-mismatch", declared_here(kernel))


@hooks.rule("gpu.all_reduce", "gpu.subgroup_reduce")
def reduction_fits_type(form: Form) -> str | None:
    kind, element = form.keyword("op"), element_of(form.type("value"))
    if kind in _FLOAT_REDUCTIONS and isinstance(element, IntegerType):
        return f"expects floats for '{kind}', but found {element}"
    if kind in _INTEGER_REDUCTIONS and isinstance(element, FloatType):
        return f"expects integers for '{kind}', but found {element}"
    return None


@hooks.rule("gpu.subgroup_reduce")
def clusters_are_regular(form: Form) -> str | None:
    value = form.type("value")
    if isinstance(value, VectorType) and any(value.scalable):
        return f"expects a vector of fixed length, but found {value}"
    for name in ("cluster_size", "cluster_stride"):
        if name in form.attributes and form.integer(name).bit_count() != 1:
            return f"expects a power of two as its {name.replace('_', ' ')}, but found {form.integer(name)}"
    if "cluster_size" not in form.attributes and form.integer("cluster_stride") != 1:
        return "can have a cluster stride only along with a cluster size"
    return None


@hooks.context_rule("gpu.all_reduce")
def reduction_is_given_once(op: Op, context: Context) -> str | None:
    body, value = op.regions[0], op.form.type("value")
    if bool(body.blocks) == ("op" in op.form.attributes):
        return "expects either the name of a reduction or a body, and only one of them"
    if message := mismatch(entry_block(body).argument_types, [value, value], "block argument", "the reduced value"):
        return message
    ends = [terminator(block) for block in body.blocks]
    yields = [each.form for each in ends if each and each.name == "gpu.yield"]
    messages = (mismatch(each.operand_types, [value], "yielded value", "the reduced value") for each in yields)
    return next(filter(None, messages), None) if yields else "expects a 'gpu.yield' in its body"


hooks.rule("gpu.alloc")(allocation_has_all_operands)


@hooks.rule("gpu.memcpy")
def copy_keeps_shape(form: Form) -> str | None:
    source, target = form.type_as("src", MemRefType), form.type_as("dst", MemRefType)
    return check_elements(target, source) or check_compatible_shapes(target, source)


@hooks.rule("gpu.dynamic_shared_memory")
def shared_memory_is_dynamic(form: Form) -> str | None:
    memref = form.type_as("resultMemref", MemRefType)
    if gpu_address_space(memref) != "workgroup":
        return f"expects a memref in #gpu.address_space<workgroup>, but found {memref}"
    return f"expects a memref of dynamic size, but found {memref}" if memref.is_static else None


@hooks.rule("gpu.rotate")
def rotation_stays_in_width(form: Form) -> str | None:
    offset, width = form.integer("offset"), form.integer("width")
    return None if offset < width else f"expects an offset below the width {width}, but found {offset}"


@hooks.rule("gpu.subgroup_broadcast")
def lane_goes_with_kind(form: Form) -> str | None:
    if (form.keyword("broadcast_type") == "specific_lane") == bool(form.count("lane")):
        return None
    return "takes a lane with 'specific_lane', and only with that"


def _matrix(form: Form, group: str) -> Mapping[str, Any]:
    found = form.type_as(group, DialectType)
    if found.name != "gpu.mma_matrix" or found.parameters is None:
        raise Unknown
    return found.parameters


@hooks.rule("gpu.subgroup_mma_load_matrix", "gpu.subgroup_mma_store_matrix")
def matrix_rows_are_contiguous(form: Form) -> str | None:
    stores = form.name == "gpu.subgroup_mma_store_matrix"
    if message := check_last_stride(form.type_as("dstMemref" if stores else "srcMemref", MemRefType)):
        return message
    if stores and (role := _matrix(form, "src")["operand"]) != "COp":
        return f'expects a "COp" matrix, but found "{role}"'
    return None


@hooks.rule("gpu.subgroup_mma_compute")
def matrices_multiply(form: Form) -> str | None:
    a, b, c = (_matrix(form, f"op{letter}") for letter in "ABC")
    if (roles := [each["operand"] for each in (a, b, c)]) != ["AOp", "BOp", "COp"]:
        return f"expects the matrices AOp, BOp, COp in this order, but found {', '.join(roles)}"
    if a["shape"][1] != b["shape"][0] or (a["shape"][0], b["shape"][1]) != c["shape"]:
        shapes = ", ".join("x".join(map(str, each["shape"])) for each in (a, b, c))
        return f"expects the shapes MxK, KxN, MxN, but found {shapes}"
    return None


@hooks.context_rule("gpu.warp_execute_on_lane_0")
def warp_distributes_values(op: Op, context: Context) -> str | Problem | None:
    form, block = op.form, entry_block(op.regions[0])
    last = required_terminator(block)
    if last is None:
        return check_yield(block, form.result_types, "its results")
    pairs = (
        ("block argument", "operand", known(block.argument_types), form.types("args")),
        ("yielded value", "result", known(last.form.operand_types), form.types("results")),
    )
    for inner, outer, wholes, parts in pairs:
        if len(wholes) != len(parts):
            return f"expects {counted(len(parts), inner)}, one for each {outer}, but found {len(wholes)}"
        for whole, part in zip(wholes, parts, strict=True):
            if differ(whole, part) and not _is_distributed(whole, part, form.integer("warp_size")):
                return f"can't divide the {inner} {whole} among {form.integer('warp_size')} lanes as {part}"
    return None


def _is_distributed(whole: Type, part: Type, lanes: int) -> bool:
    if not isinstance(whole, VectorType) or not isinstance(part, VectorType):
        return False
    return not differ(whole.element, part.element) and _share(whole.shape, part.shape) == lanes


def _share(whole: Sequence[int], part: Sequence[int]) -> int | None:
    """How many parts tile the whole."""
    if len(whole) != len(part) or any(size % piece for size, piece in zip(whole, part, strict=True)):
        return None
    return prod(whole) // prod(part)
