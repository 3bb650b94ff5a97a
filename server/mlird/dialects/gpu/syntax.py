"""The hand-written syntax of the gpu dialect's ops, types and attributes."""

from __future__ import annotations

from functools import partial
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import read_signature, store_part_attributes
from mlird.ir import types
from mlird.ir.attributes import UNIT, Attribute, DialectAttr, DictionaryAttr, IntegerAttr, TypeAttr, quoted
from mlird.ir.tree import Argument
from mlird.ir.types import I32, INDEX, Type, dialect_type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_HANDLES = ("async.token", "sparse.dntensor_handle", "sparse.spmat_handle", "sparse.spgemmop_handle")
_MATRIX_ROLES = ("AOp", "BOp", "COp")
_MATRIX_ELEMENTS = ("f16", "f32", "f64", "si8", "ui8", "i32")


def _handle(name: str, p: DialectParser | None = None) -> Type:
    return dialect_type(f"gpu.{name}", "", {}, exact=True)


for _name in _HANDLES:
    hooks.type_syntax(f"gpu.{_name}", unlisted=True)(partial(_handle, _name))
_TOKEN = _handle("async.token")


@hooks.type_syntax("gpu.mma_matrix", unlisted=True)
def matrix(p: DialectParser) -> Type:
    """`<16x16xf16, "AOp">`"""
    p.expect("<")
    start, shape, element = p.pos, tuple(p.dimensions()), p.type()
    if len(shape) != 2 or types.DYNAMIC in shape:
        p.fail("a matrix has exactly two sizes, both of them numbers", start)
    if element.exact and element.text not in _MATRIX_ELEMENTS:
        p.fail(f"expected elements of one of {', '.join(_MATRIX_ELEMENTS)}, but found {element}", start)
    p.expect(",")
    if p.at("#"):
        raise Unsupported
    start, role = p.pos, p.string()
    if role not in _MATRIX_ROLES:
        p.fail(f"expected one of {', '.join(map(quoted, _MATRIX_ROLES))}", start)
    p.expect(">")
    body = f"<{types.shape_text(shape)}{element.text}, {quoted(role)}>"
    return dialect_type(
        "gpu.mma_matrix", body, {"shape": shape, "elementType": element, "operand": role}, element.exact
    )


@hooks.parameter_directive("Object")
def binary_object(p: DialectParser, parameters: dict[str, Any], kind: str, contents: str) -> None:
    """`kind = "contents"`, where the kind may be left out."""
    parameters[kind] = p.optional_keyword(("offload", "assembly", "bin", "fatbin"))
    if parameters[kind]:
        p.expect("=")
    parameters[contents] = p.attribute()


@hooks.syntax("gpu.func")
def function(p: OpParser) -> None:
    """`@name(parameters) -> results workgroup(buffers) private(buffers) kernel attributes {...} { body }`"""
    p.symbol_name()
    start, signature = p.pos, read_signature(p)
    if signature.inputs and not signature.arguments:
        p.fail("the parameters of 'gpu.func' need names", start)
    p.attributes["function_type"] = TypeAttr(types.function(signature.inputs, signature.results))
    buffers = _attributions(p, with_attributes=True)
    if p.accept("kernel"):
        p.attributes["gpu.kernel"] = UNIT
    p.attr_dict_with_keyword()
    p.region("body", signature.arguments + buffers)


@hooks.syntax("gpu.launch")
def launch(p: OpParser) -> None:
    """`async [tokens] clusters(ids) in (sizes) blocks(ids) in (sizes) threads(ids) in (sizes) ... { body } {...}`"""
    async_dependencies(p, "asyncToken", "asyncDependencies")
    cluster_ids, cluster_sizes = _extent(p, "clusters", "clusterSize") if p.at("clusters") else ([], [])
    block_ids, grid_sizes = _extent(p, "blocks", "gridSize")
    thread_ids, block_sizes = _extent(p, "threads", "blockSize")
    if p.accept("dynamic_shared_memory_size"):
        p.add("dynamicSharedMemorySize", [p.operand()], I32)
    for name in ("module", "function"):
        if p.accept(name):
            p.expect("(")
            p.field(name)
            p.expect(")")
    buffers = _attributions(p, with_attributes=False)
    p.region("body", block_ids + thread_ids + grid_sizes + block_sizes + cluster_ids + cluster_sizes + buffers)
    p.attr_dict()


@hooks.syntax("gpu.warp_execute_on_lane_0")
def warp_execute(p: OpParser) -> None:
    """`(%lane)[size] args(%a, %b : type, type) -> (types) { body } {...}`"""
    p.expect("(")
    p.add("laneid", [p.operand()], INDEX)
    p.expect(")")
    p.expect("[")
    p.attributes["warp_size"] = IntegerAttr(p.integer())
    p.expect("]")
    if p.accept("args"):
        p.expect("(")
        p.typed_operands("args")
        p.expect(")")
    p.typed["results"] = p.optional_arrow_types()
    p.region("warpRegion")
    p.attr_dict()


@hooks.directive("AsyncDependencies")
def async_dependencies(p: OpParser, token: str, dependencies: str) -> None:
    """`async [%token, ...]`, both optional."""
    start, is_async = p.pos, p.accept("async")
    if is_async and not p.form.result_counts:
        p.fail("an 'async' op needs a name for its token", start)
    p.typed[token] = [_TOKEN] * is_async
    p.add(dependencies, p.operands("[") if p.at("[") else [], _TOKEN)


@hooks.directive("AllReduceOperation")
def reduction_kind(p: OpParser, name: str) -> None:
    enum = p.definition.fields[name].enum
    if enum and p.peek_keyword():
        p.set_enum(name, p.case(enum))


@hooks.directive("OffloadingHandler")
def offloading_handler(p: OpParser, name: str) -> None:
    """`<attribute>`, optional."""
    p.attributes[name] = DialectAttr("gpu.select_object")
    if p.accept("<"):
        p.attributes[name] = p.attribute()
        p.expect(">")


@hooks.directive("LaunchDimType")
def size_type(p: OpParser, grid: str, _: str, *clusters: str) -> None:
    """`: type`, or nothing for `index`."""
    size = p.type() if p.accept(":") else INDEX
    p.typed[grid] = [size]
    for name in clusters:
        p.typed[name] = [size] * len(p.uses.get(name, ()))


@hooks.directive("LaunchFuncOperands")
def kernel_operands(p: OpParser, name: str, _: str) -> None:
    """`args(%a : type, ...)`, optional."""
    pairs = p.bracketed("(", lambda: (p.operand(), p.colon_type())) if p.accept("args") else []
    p.add(name, [use for use, _ in pairs], [each for _, each in pairs])


def _extent(p: OpParser, word: str, group: str) -> tuple[list[Argument], list[Argument]]:
    """`word(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`; gives the ids and the sizes."""
    start = p.pos
    p.expect(word)
    ids = p.bracketed("(", p.argument)
    p.expect("in")
    sizes, uses = p.assignments()
    if len(sizes) != 3:
        p.fail(f"expected 3 sizes for '{word}', but found {len(sizes)}", start)
    if len(ids) != 3:
        raise Unsupported  # MLIR accepts this, and makes block arguments that have no names.
    for axis, use in zip("XYZ", uses, strict=True):
        p.add(group + axis, [use], INDEX)
    for argument in ids + sizes:
        argument.type = INDEX
    return ids, sizes


def _attributions(p: OpParser, with_attributes: bool) -> list[Argument]:
    """`workgroup(%name : type, ...) private(%name : type, ...)`, both optional."""

    def buffer() -> tuple[Argument, Attribute]:
        argument = p.argument()
        argument.type = p.colon_type()
        attributes = DictionaryAttr(p.dictionary() if with_attributes and p.at("{") else {})
        argument.location = p.optional_location()
        return argument, attributes

    arguments: list[Argument] = []
    for space in ("workgroup", "private"):
        buffers = p.bracketed("(", buffer) if p.accept(space) else []
        store_part_attributes(p, f"{space}_attrib_attrs", [attributes for _, attributes in buffers])
        arguments += [argument for argument, _ in buffers]
        if space == "workgroup":
            p.attributes["workgroup_attributions"] = IntegerAttr(len(buffers))
    return arguments
