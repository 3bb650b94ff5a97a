"""The hand-written syntax of vector ops, and the types that it leaves out."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.vector.geometry import minor_identity, shuffled, transfer_mask, transfer_rank
from mlird.ir import types
from mlird.ir.attributes import FALSE, AffineMapAttr, ArrayAttr, Attribute, DictionaryAttr, StringAttr, UnknownAttr
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import ShapedType, TensorType, Type, UnknownType, VectorType
from mlird.sema.rules import UNNAMED_RESULTS
from mlird.syntax.op_parser import OpParser, enum_attribute
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_ITERATORS = ("parallel", "reduction")


def _vector_type(p: OpParser) -> VectorType:
    start, found = p.pos, p.type()
    if isinstance(found, UnknownType):
        raise Unsupported
    if not isinstance(found, VectorType):
        p.fail(f"expected a vector type, but found {found}", start)
    return found


def _base_type(p: OpParser) -> ShapedType:
    start, found = p.pos, p.type()
    if isinstance(found, UnknownType):
        raise Unsupported
    if not isinstance(found, ShapedType) or isinstance(found, VectorType) or found.shape is None:
        p.fail(f"expected a ranked memref or tensor type, but found {found}", start)
    return found


def _blame_name(p: OpParser, message: str) -> None:
    p.end = p.origin + p.form.name_end
    p.fail(f"'{p.form.name}' {message}", p.origin + p.form.name_start)


@hooks.syntax("vector.transfer_read")
def transfer_read(p: OpParser) -> None:
    """`%base[indices], %padding, %mask {...} : type, vector`"""
    source = p.operand()
    p.add("indices", p.operands("["))
    p.expect(",")
    padding = p.operand()
    mask = [p.operand()] if p.accept(",") else []
    p.attr_dict()
    p.expect(":")
    base = _base_type(p)
    p.expect(",")
    vector = _vector_type(p)
    p.add("base", [source], base)
    p.add("padding", [padding], base.element)
    p.typed["vector"] = [vector]
    _complete_transfer(p, base, vector, mask)


@hooks.syntax("vector.transfer_write")
def transfer_write(p: OpParser) -> None:
    """`%vector, %base[indices], %mask {...} : vector, type`"""
    value = p.operand()
    p.expect(",")
    target = p.operand()
    p.add("indices", p.operands("["))
    mask = [p.operand()] if p.accept(",") else []
    p.attr_dict()
    p.expect(":")
    vector = _vector_type(p)
    p.expect(",")
    base = _base_type(p)
    p.add("valueToStore", [value], vector)
    p.add("base", [target], base)
    p.typed["result"] = [base] if isinstance(base, TensorType) else []
    _complete_transfer(p, base, vector, mask)


def _complete_transfer(p: OpParser, base: ShapedType, vector: VectorType, mask: list[int]) -> None:
    """Fills in the map, `in_bounds` and the mask's type. The rules report a map that does not fit."""
    attributes = p.attributes
    if "permutation_map" not in attributes:
        dims, results = len(base.shape or ()), transfer_rank(base, vector)
        if results > dims:
            _blame_name(p, f"needs a 'permutation_map', because {vector} has a higher rank than {base}")
        attributes["permutation_map"] = AffineMapAttr(minor_identity(dims, results))
    written = attributes["permutation_map"]
    permutation = written.value if isinstance(written, AffineMapAttr) else None
    if "in_bounds" not in attributes:
        attributes["in_bounds"] = ArrayAttr([FALSE] * len(permutation.results)) if permutation else UnknownAttr("?")
    if mask:
        p.add("mask", mask, [transfer_mask(vector, permutation) if permutation else None])


@hooks.syntax("vector.contract")
def contract(p: OpParser) -> None:
    """`{...} %lhs, %rhs, %acc {...} : type, type into type`"""
    start, trait = p.pos, p.attribute()
    if isinstance(trait, UnknownAttr):
        raise Unsupported
    if not isinstance(trait, DictionaryAttr):
        p.fail("expected a dictionary with 'indexing_maps' and 'iterator_types'", start)
    p.attributes.update(trait.entries)
    lhs = p.operand()
    p.expect(",")
    rhs = p.operand()
    p.expect(",")
    accumulator = p.operand()
    p.attr_dict()
    p.add("lhs", [lhs], p.colon_type())
    p.expect(",")
    p.add("rhs", [rhs], p.types()[0])  # MLIR ignores any further types.
    p.expect("into")
    result = p.type()
    p.add("acc", [accumulator], result)
    p.typed[p.definition.results[0].name] = [result]
    iterators = p.attributes.get("iterator_types")
    if isinstance(iterators, ArrayAttr):
        p.attributes["iterator_types"] = ArrayAttr([_iterator(p, each) for each in iterators.elements])


def _iterator(p: OpParser, written: Attribute) -> Attribute:
    if not isinstance(written, StringAttr):
        return written
    if written.value not in _ITERATORS:
        _blame_name(p, f'expects each iterator type to be "parallel" or "reduction", but found {written.text}')
    return enum_attribute(p.registry, "vector.iterator_type", [written.value])


@hooks.syntax("vector.outerproduct")
def outer_product(p: OpParser) -> None:
    """`%lhs, %rhs, %acc {...} : vector, type`"""
    left = p.operand()
    p.expect(",")
    right = p.operand()
    accumulator = [p.operand()] if p.accept(",") else []
    p.attr_dict()
    p.expect(":")
    lhs = _vector_type(p)
    p.expect(",")
    rhs = p.type()
    factors = (lhs, rhs) if isinstance(rhs, VectorType) else (lhs,)
    result = None
    if all(len(each.shape) == 1 for each in factors) and not isinstance(rhs, UnknownType):
        result = types.vector([each.shape[0] for each in factors], lhs.element, [each.scalable[0] for each in factors])
    p.add("lhs", [left], lhs)
    p.add("rhs", [right], rhs)
    p.add("acc", accumulator, [result] * len(accumulator))
    p.typed[p.definition.results[0].name] = [result]


@hooks.syntax("vector.mask")
def masked(p: OpParser) -> None:
    """`%mask, %passthru { op } {...} : type -> types`"""
    mask = p.operand()
    passthru = [p.operand()] if p.accept(",") else []
    p.region("maskRegion")
    p.attr_dict()
    p.add("mask", [mask], p.colon_type())
    p.typed["results"] = results = p.optional_arrow_types()
    if passthru and not results:
        _blame_name(p, "has a pass-through value, so it needs a result")
    p.add("passthru", passthru, results[: len(passthru)])


@hooks.implied_terminator("vector.mask")
def yield_of_masked_results(op: Op) -> list[str]:
    masked_ops = [inner for block in op.regions[0].blocks for inner in block.ops]
    names: list[str] = []
    results: Sequence[Type] = ()
    if masked_ops:
        inner = masked_ops[-1]
        results = known(inner.form.result_types)
        counts = zip(inner.names, inner.form.result_counts, strict=False)
        names = [f"{name}#{number}" for name, count in counts for number in range(count)]
        names = names or [f"{UNNAMED_RESULTS}#{number}" for number in range(len(results))]
    return [f'"vector.yield"({", ".join(names)}) : ({types.list_text(results)}) -> ()']


@hooks.infers("vector.shuffle")
def shuffle_result(form: Form) -> list[Type]:
    first, length = form.type_as("v1", VectorType), len(form.integers("mask"))
    if not length:
        raise Unknown
    return [shuffled(first, length)]
