"""Products on tensor cores, and the tensor memory that they use."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width
from mlird.dialects.tt.layouts import is_power_of_two, parts_of
from mlird.dialects.tt.products import check_factors, product_has_the_accumulators_shape
from mlird.dialects.tt.types import tile_of
from mlird.dialects.ttg.buffers import allocation_can_be_filled, load_gives_the_tile, store_fills_the_tile
from mlird.dialects.ttg.keyed import Key, Parts, flag, keyed, number
from mlird.dialects.ttg.layouts import CTAS
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import FloatType, Type
from mlird.syntax.op_parser import OpParser

hooks = Hooks()


def _block_is_supported(parts: Parts) -> str | None:
    rows, columns = parts["blockM"], parts["blockN"]
    if rows not in (64, 128):
        return f"expected a blockM of 64 or 128, but found {rows}"
    return None if is_power_of_two(columns) else f"expected a blockN that is a power of two, but found {columns}"


_FLAG = Key(flag, False, is_always_printed=False)
_KEYS = {
    "blockM": Key(number), "blockN": Key(number), "colStride": Key(number), "CGALayout": CTAS, "twoCTAs": _FLAG,
    "fp4Padded": _FLAG,
}  # fmt: skip
_LAYOUT = "ttng.tensor_memory_encoding"
hooks.attribute_syntax(_LAYOUT)(keyed(_LAYOUT, _KEYS, _block_is_supported, braced=False))


@hooks.directive("Token")
def token(p: OpParser, dependency: str, result: str) -> None:
    """`[%token]` or `[]`. With the brackets, the op gives a token."""
    has_token = p.at("[")
    p.add(dependency, p.operands("[") if has_token else [])
    p.typed[result] = [types.dialect_type("ttg.async.token", "", {}, exact=True)] * has_token


@hooks.directive("BarriersAndPreds")
def barriers_and_predicates(p: OpParser, barriers: str, predicates: str) -> None:
    """`, %barrier[%predicate]`, any number of times."""
    pairs = []
    while p.accept(","):
        barrier = p.operand()
        p.expect("[")
        pairs.append((barrier, p.operand()))
        p.expect("]")
    p.add(barriers, [barrier for barrier, _ in pairs])
    p.add(predicates, [predicate for _, predicate in pairs])


@hooks.infers("ttng.warp_group_dot_wait")
def outputs_are_the_inputs(form: Form) -> Sequence[Type]:
    return form.types("inputs")


hooks.rule("ttng.warp_group_dot")(product_has_the_accumulators_shape)
hooks.rule("ttng.tmem_alloc")(allocation_can_be_filled)
hooks.rule("ttng.tmem_load")(load_gives_the_tile)
hooks.rule("ttng.tmem_store")(store_fills_the_tile)


@hooks.rule("ttng.tc_gen5_mma")
def factors_fit(form: Form) -> str | None:
    return check_factors(form)


@hooks.rule("ttng.tc_gen5_mma")
def wide_factors_add_up_in_f32(form: Form) -> str | None:
    factor, total = tile_of(form.type("a")).element, tile_of(form.type("d")).element
    is_wrong = factor.text in ("bf16", "f32") and differ(total, types.F32)
    return f"expects an accumulator of f32 for factors of {factor}, but found {total}" if is_wrong else None


@hooks.rule("ttng.warp_group_dot")
def registers_are_full(form: Form) -> str | None:
    _, element, layout = tile_of(form.type("a"))
    wanted, found = 32 // bit_width(element), parts_of(layout, "dot_op")["kWidth"]
    return None if wanted == found else f"expects kWidth = {wanted} for {element} in registers, but found {found}"


@hooks.rule("ttng.tmem_load")
def modifiers_belong_to_a_float_reduction(form: Form) -> str | None:
    element = tile_of(form.type("result")).element
    for name in ("abs", "NaN"):
        if name in form.attributes and form.integer(name):
            if "redOp" not in form.attributes:
                return f"has '{name}', so it needs 'redOp'"
            if not isinstance(element, FloatType):
                return f"has '{name}', so it expects floats, but found {element}"
    return None


@hooks.rule("ttng.packed_arith")
def operands_suit_the_operation(form: Form) -> str | None:
    kind, found = form.keyword("op_kind"), form.count("operands")
    wanted = 3 if kind == "fma" else 2
    return None if found == wanted else f"expects {wanted} operands for '{kind}', but found {found}"
