"""StableHLO's ops that work element by element, and those that make a tensor from nothing."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, clash, sizes_text
from mlird.dialects.stablehlo.compatibility import compatible, compatible_element, quantized
from mlird.dialects.stablehlo.spec import (
    Steps,
    has_element,
    has_shape,
    in_rank,
    numbered,
    result_of,
    result_shape,
    same_elements,
    shape_of,
    shaped_like,
    unless,
)
from mlird.ir import types
from mlird.ir.attributes import type_of
from mlird.ir.form import Form, Unknown, known
from mlird.ir.types import ComplexType, FloatType, Type, element_of
from mlird.sema.traits import value_name

hooks = Hooks()


def _others(form: Form) -> list[tuple[str, Type]]:
    """The name and type of each operand and result whose type is not that of the first operand."""
    sides = enumerate((known(form.operand_types), known(form.result_types)))
    return [
        (value_name(form, (bool(is_result), index)), each)
        for is_result, listed in sides
        for index, each in enumerate(listed)
        if each is not form.operand_types[0]
    ]


@hooks.rule("CompatibleOperandsAndResultType")
@numbered
def types_are_compatible(form: Form) -> Steps:
    for name, each in _others(form):
        yield 1, compatible(name, each, known(form.operand_types)[0])


@hooks.rule("CompatibleOperandsAndResultElementType")
@numbered
def elements_are_compatible(form: Form) -> Steps:
    for name, each in _others(form):
        yield 0, compatible_element(name, each, known(form.operand_types)[0])


@hooks.rule("stablehlo.add")
@numbered
def sum_has_one_type(form: Form) -> Steps:
    if not any(map(quantized, known([*form.operand_types, *form.result_types]))):
        for name, each in _others(form):
            yield 1, compatible(name, each, form.type("lhs"))


@hooks.rule("stablehlo.abs", "stablehlo.real", "stablehlo.imag")
@numbered
def result_is_real(form: Form) -> Steps:
    element = element_of(form.type("operand"))
    yield 1, shaped_like("its result", result_of(form), form.type("operand"))
    part = element.element if isinstance(element, ComplexType) else element
    yield 2, compatible_element("its result", result_of(form), part)


@hooks.rule("stablehlo.complex")
@numbered
def result_joins_parts(form: Form) -> Steps:
    yield 3, has_element("its result", result_of(form), types.complex_of(element_of(form.type("lhs"))))


@hooks.rule("stablehlo.compare")
@numbered
def compares_like_elements(form: Form) -> Steps:
    yield 1, compatible_element("'rhs'", form.type("rhs"), form.type("lhs"))
    yield 2, shaped_like("its result", result_of(form), form.type("lhs"))


@hooks.rule("stablehlo.select")
@numbered
def choices_agree(form: Form) -> Steps:
    shape = form.shape("on_true")
    yield 2, has_shape("'on_false'", form.type("on_false"), shape) or same_elements(form, "on_true", "on_false")
    if form.shape("pred"):
        yield 1, has_shape("'pred', unless it is a scalar,", form.type("pred"), shape)
    for choice in ("on_true", "on_false"):
        yield 2, compatible("its result", result_of(form), form.type(choice))


@hooks.rule("stablehlo.clamp")
@numbered
def limits_fit_operand(form: Form) -> Steps:
    for number, name in ((1, "min"), (2, "max")):
        if form.shape(name):
            yield number, has_shape(f"'{name}', unless it is a scalar,", form.type(name), form.shape("operand"))
    yield 4, shaped_like("its result", result_of(form), form.type("operand"))


def stored_width(subject: Type) -> int:
    found = quantized(subject)
    return bit_width(found.storage if found and found.storage else element_of(subject))


@hooks.rule("stablehlo.bitcast_convert")
@numbered
def bits_are_kept(form: Form) -> Steps:
    source, result = form.type("operand"), result_of(form)
    before, after = element_of(source), element_of(result)
    are_alike = isinstance(before, ComplexType) == isinstance(after, ComplexType)
    yield 2, unless(are_alike, f"expects complex numbers on both sides or on neither, but found {before} and {after}")
    narrow, wide = sorted((source, result), key=stored_width)
    count, rest = divmod(stored_width(wide), max(stored_width(narrow), 1))
    if (count, rest) == (1, 0):
        # StableHLO itself compares only the dimensions that both have.
        pairs = zip(shape_of(source), shape_of(result), strict=False)
        yield 1, result_shape(form, shape_of(source)) if any(clash(*pair) for pair in pairs) else None
        return
    side = "operand" if narrow is source else "result"
    what = f"its {side}, with {count} {element_of(narrow)} to each {element_of(wide)},"
    if rest and shape_of(narrow)[-1:] != (types.DYNAMIC,):
        yield 1, f"expects the bits of {element_of(wide)} to be a multiple of those of {element_of(narrow)}"
    yield 1, has_shape(what, narrow, [*shape_of(wide), count])


@hooks.rule("stablehlo.constant")
@numbered
def value_has_result_type(form: Form) -> Steps:
    value = type_of(form.attributes.get("value"))
    if value is None:
        raise Unknown
    yield 1, shaped_like("its result", result_of(form), value)
    # A quantized constant is written as the integers that it stores.
    if not quantized(result_of(form)):
        yield 1, has_element("its result", result_of(form), element_of(value))


@hooks.rule("stablehlo.iota", "stablehlo.dynamic_iota")
@numbered
def counts_along_a_dimension(form: Form) -> Steps:
    rank = len(shape_of(result_of(form)))
    yield 1, in_rank("iota_dimension", [form.integer("iota_dimension")], rank, "its result")


@hooks.rule("stablehlo.rng")
@numbered
def distribution_fits_elements(form: Form) -> Steps:
    element, rank = element_of(form.type("a")), len(form.shape("result"))
    yield 1, same_elements(form, "a", "b", "result")
    if form.keyword("rng_distribution") == "NORMAL":
        yield (
            2,
            unless(isinstance(element, FloatType), f"expects floats for a NORMAL distribution, but found {element}"),
        )
    yield 3, has_shape(f"'shape', for a result of {sizes_text(form.shape('result'))},", form.type("shape"), [rank])


@hooks.rule("stablehlo.rng_bit_generator")
@numbered
def state_keeps_its_shape(form: Form) -> Steps:
    yield 1, has_shape("'output_state'", form.type("output_state"), form.shape("initial_state"))
