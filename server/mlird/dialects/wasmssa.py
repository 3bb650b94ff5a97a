"""The wasmssa dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_flag
from mlird.dialects.shared.functions import read_body, read_signature
from mlird.ir import types
from mlird.ir.attributes import TypeAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import DialectType, IntegerType, Type, UnknownType
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

_EXTENDED_WIDTHS = (8, 16, 32)


def _local(element: Type) -> Type:
    return types.dialect_type("wasmssa.local", f" ref to {element.text}", {"elementType": element}, element.exact)


def _referent(local: Type) -> Type | None:
    if not isinstance(local, DialectType) or local.name != "wasmssa.local":
        return None
    return (local.parameters or {}).get("elementType")


@hooks.type_syntax("wasmssa.local")
def local_type(p: DialectParser) -> Type:
    p.expect("ref")
    p.expect("to")
    return _local(p.type())


@hooks.syntax("wasmssa.func")
def function(p: OpParser) -> None:
    """Like any function, but its type holds what its parameters refer to."""
    read_flag(p, "exported", "exported")
    p.symbol_name()
    start, signature = p.pos, read_signature(p)
    inputs = [each if isinstance(each, UnknownType) else _referent(each) for each in signature.inputs]
    if None in inputs:
        p.fail(
            f"expected parameters such as !wasmssa<local ref to i32>, but found {signature.inputs[inputs.index(None)]}",
            start,
        )
    p.attributes["functionType"] = TypeAttr(types.function([each for each in inputs if each], signature.results))
    p.attr_dict_with_keyword()
    read_body(p, signature)


@hooks.syntax("wasmssa.global")
def global_variable(p: OpParser) -> None:
    """`exported @name type mutable : { initializer }`"""
    read_flag(p, "exported", "exported")
    p.symbol_name()
    p.attributes["type"] = TypeAttr(p.type())
    read_flag(p, "mutable", "isMutable")
    p.accept(":")
    p.region("initializer")


@hooks.syntax("wasmssa.import_global")
def import_global(p: OpParser) -> None:
    """`"name" from "module" as @name mutable : type`"""
    p.field("importName")
    p.expect("from")
    p.field("moduleName")
    p.expect("as")
    p.symbol_name()
    read_flag(p, "mutable", "isMutable")
    # MLIR skips any other word here, such as `nested`.
    p.optional_keyword()
    p.attributes["type"] = TypeAttr(p.colon_type())


@hooks.directive("ElseRegion")
def else_region(p: OpParser, region: str) -> None:
    # MLIR prints the keyword in quotes. It can't read that back, but its dumps hold it.
    if p.accept("else") or p.accept('"else "'):
        p.region(region)


@hooks.infers("wasmssa.local")
def new_local(form: Form) -> list[Type]:
    return [_local(form.type_attribute("type", Type))]


@hooks.infers("wasmssa.local_get", "wasmssa.local_tee")
def value_of_local(form: Form) -> list[Type | None]:
    return [_referent(form.type("localVar"))]


@hooks.rule("wasmssa.local_set", "wasmssa.local_tee")
def value_fits_local(form: Form) -> str | None:
    wanted, found = _referent(form.type("localVar")), form.type("value")
    return f"expects a value of the local's type {wanted}, but found {found}" if differ(wanted, found) else None


@hooks.rule("wasmssa.extend")
def extends_fewer_bits(form: Form) -> str | None:
    bits, source = form.integer("bitsToTake"), form.type_as("input", IntegerType)
    if bits in _EXTENDED_WIDTHS and bits < source.width:
        return None
    return f"expects 8, 16 or 32 bits, and fewer than {source} has, but found {bits}"
