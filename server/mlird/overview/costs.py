"""What one run of an op costs, by its family. Each rule raises `Unknown` if it can't tell."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Final, NamedTuple, TypeAlias

from mlird.dialects.stablehlo.attributes import parameters
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import INDEX, ComplexType, DialectType, FloatType, IntegerType, Type
from mlird.overview.sizes import Uncounted, at, bytes_of, constant, element_type, elements, is_tensor, product, shape_of
from mlird.view.operations import View


@dataclass(frozen=True, slots=True)
class Cost:
    product_flops: int = 0
    other_flops: int = 0
    allocated_bytes: int = 0

    @property
    def flops(self) -> int:
        return self.product_flops + self.other_flops

    def __bool__(self) -> bool:
        return bool(self.product_flops or self.other_flops or self.allocated_bytes)

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.product_flops + other.product_flops,
            self.other_flops + other.other_flops,
            self.allocated_bytes + other.allocated_bytes,
        )

    def __mul__(self, times: int) -> Cost:
        return Cost(self.product_flops * times, self.other_flops * times, self.allocated_bytes * times)


FREE: Final = Cost()
Rule: TypeAlias = Callable[[View, Op], Cost]


class Product(NamedTuple):
    """Each element of the result takes as many multiply-adds as some sizes of an operand make."""

    operand: int
    sizes: slice
    bias: int | None = None
    is_transposed: bool = False
    """Each element of the first operand does, instead."""


_LAST, _BUT_FIRST = slice(-1, None), slice(1, None)
_PRODUCTS: Final = {
    name: rule
    for names, rule in (
        ("stablehlo.dot tosa.matmul tt.dot torch.aten.dot torch.aten.mv torch.aten.matmul", Product(0, _LAST)),
        ("torch.aten.mm torch.aten.bmm torch.aten._int_mm", Product(0, _LAST)),
        ("torch.aten.linear", Product(0, _LAST, 2)),
        ("torch.aten.addmm torch.aten.baddbmm", Product(1, _LAST, 0)),
        ("tosa.conv2d tosa.conv3d torch.aten.conv1d torch.aten.conv2d torch.aten.conv3d", Product(1, _BUT_FIRST, 2)),
        ("tosa.depthwise_conv2d", Product(1, slice(2), 2)),
        ("tosa.transpose_conv2d", Product(1, slice(-1), 2, True)),
        (" ".join(f"torch.aten.conv_transpose{rank}d" for rank in "123"), Product(1, _BUT_FIRST, 2, True)),
    )
    for name in names.split()
}
_ATTENTION: Final = "torch.aten.scaled_dot_product_attention"
PARTLY_COUNTED: Final = {_ATTENTION: "only its two products are counted"}
_FREE_TRAITS: Final = ("ConstantLike", "Terminator", "ViewLikeOpInterface", "CastOpInterface", "SymbolOpInterface")


def cost_of(view: View, op: Op) -> Cost:
    """Without what its regions do."""
    form = op.form
    if rule := _rule_named(form.name):
        return rule(view, op)
    if form.has_trait("Elementwise") or form.has_trait("TosaElementwiseOperator"):
        return _elementwise(1, view, op)
    if any(map(form.has_trait, _FREE_TRAITS)):
        return FREE
    # Such as the arithmetic of addresses, unless it hands its work to a function.
    if form.definition and not form.marks and all(map(_is_plain_scalar, (*form.operand_types, *form.result_types))):
        return FREE
    raise Uncounted("its cost is not known")


def multiply_adds(count: int, factor: Type | None) -> Cost:
    """A complex one is four real ones."""
    return Cost(count * (8 if isinstance(element_type(factor), ComplexType) else 2))


@lru_cache(4096)
def _rule_named(name: str) -> Rule | None:
    if name.startswith("torch.aten."):
        name = ".".join(name.split(".")[:3]).removesuffix("_")
    if name in _PRODUCTS:
        return partial(_product, _PRODUCTS[name])
    return _OWN_RULES.get(name) or next((rule for names, rule in _families() if names.match(name)), None)


@cache
def _families() -> Sequence[tuple[re.Pattern[str], Rule]]:
    table = tomllib.loads(files("mlird.overview").joinpath("families.toml").read_text("utf-8"))
    return [(re.compile("|".join(map(translate, words.split()))), _FAMILIES[name]) for name, words in table.items()]


def _is_plain_scalar(subject: Type | None) -> bool:
    if isinstance(subject, DialectType):
        return subject.name in ("llvm.ptr", "torch.int", "torch.bool", "torch.str", "torch.none")
    return subject is INDEX or isinstance(subject, IntegerType)


def _flops_on(subject: Type | None, each: int = 1) -> Cost:
    element = element_type(subject)
    if isinstance(element, ComplexType):
        raise Uncounted("it works on complex numbers")
    return Cost(0, each * elements(subject)) if isinstance(element, FloatType) else FREE


def _result(form: Form) -> Type | None:
    return at(form.result_types, 0)


def _elementwise(each: int, view: View, op: Op) -> Cost:
    return _flops_on(_result(op.form), each) if op.form.result_types else FREE


def _product(rule: Product, view: View, op: Op) -> Cost:
    operands, result = op.form.operand_types, _result(op.form)
    terms = product(shape_of(at(operands, rule.operand))[rule.sizes])
    found = multiply_adds(elements(operands[0] if rule.is_transposed else result) * terms, operands[rule.operand])
    return found + _flops_on(result) if rule.bias is not None and is_tensor(at(operands, rule.bias)) else found


def _torch_convolution(view: View, op: Op) -> Cost:
    return _product(Product(1, _BUT_FIRST, 2, bool(constant(at(view.operands(op), 6)))), view, op)


def _attention(view: View, op: Op) -> Cost:
    query, key, result = at(op.form.operand_types, 0), at(op.form.operand_types, 1), shape_of(_result(op.form))
    scores = product([*result[:-1], at(shape_of(key), -2)])
    return multiply_adds(sum(scores * product([at(each, -1)]) for each in (shape_of(query), result)), query)


def _dot_general(view: View, op: Op) -> Cost:
    lhs = at(op.form.operand_types, 0)
    axes = parameters(op.form, "dot_dimension_numbers")["lhs_contracting_dimensions"]
    return multiply_adds(elements(_result(op.form)) * product([at(shape_of(lhs), axis) for axis in axes]), lhs)


def _convolution(view: View, op: Op) -> Cost:
    kernel = at(op.form.operand_types, 1)
    features = parameters(op.form, "dimension_numbers")["kernel_output_feature_dimension"]
    terms = product([size for axis, size in enumerate(shape_of(kernel)) if axis != features])
    return multiply_adds(elements(_result(op.form)) * terms, kernel)


_FAMILIES: Final[dict[str, Rule]] = {
    "free": lambda view, op: FREE,
    "fused": partial(_elementwise, 2),
    "elementwise": partial(_elementwise, 1),
    "reduction": lambda view, op: _flops_on(at(op.form.operand_types, 0)),
    "pooling": lambda view, op: _flops_on(_result(op.form), product(op.form.integers("kernel"))),
    "allocation": lambda view, op: Cost(allocated_bytes=bytes_of(_result(op.form))),
}
_OWN_RULES: Final[dict[str, Rule]] = {
    "stablehlo.dot_general": _dot_general,
    "stablehlo.convolution": _convolution,
    "stablehlo.dynamic_conv": _convolution,
    "torch.aten.convolution": _torch_convolution,
    "torch.aten._convolution": _torch_convolution,
    _ATTENTION: _attention,
}
