"""Products on tensor cores, and the tensor memory that they use."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import is_power_of_two, kind_of, parts_of, share_of
from mlird.dialects.tt.products import check_product, product_has_the_accumulators_shape, unpacked
from mlird.dialects.tt.shapes import check_element
from mlird.dialects.tt.types import tile_of
from mlird.dialects.ttg.buffers import (
    allocation_can_be_filled,
    allocation_is_whole,
    load_gives_the_tile,
    store_fills_the_tile,
)
from mlird.dialects.ttg.keyed import Key, Parts, flag, keyed, number
from mlird.dialects.ttg.layouts import CTAS, check_blocks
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
    if not is_power_of_two(columns) or columns > 512:
        return f"expected a blockN that is a power of two up to 512, but found {columns}"
    if (stride := parts["colStride"]) not in (strides := [1] if parts["fp4Padded"] else [1, 2, 4]):
        return f"expected a colStride among {strides}, but found {stride}"
    if parts["twoCTAs"] and parts["CGALayout"][:1] not in ([], [[1, 0]]):
        return "expected a CGALayout that starts with [1, 0], since two CTAs share the rows"
    return check_blocks(parts, 2)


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
hooks.rule("ttng.tmem_alloc")(allocation_is_whole)
hooks.rule("ttng.tmem_load")(load_gives_the_tile)
hooks.rule("ttng.tmem_store")(store_fills_the_tile)


@hooks.rule("ttng.tc_gen5_mma")
def factors_fit(form: Form) -> str | None:
    return check_product(form, "d", tile_of(form.type("a")).shape, tile_of(form.type("b")).shape)


@hooks.rule("ttng.tc_gen5_mma_scaled")
def scaled_factors_fit(form: Form) -> str | None:
    def values(factor: str) -> list[int]:
        layout = tile_of(form.type(factor)).layout
        along_k = kind_of(layout) == "tensor_memory_encoding" or (
            parts_of(layout, "nvmma_shared")["transposed"] == (factor == "b")
        )
        return unpacked(form, factor, f"{factor}_type", along_k)

    return check_product(form, "d", values("a"), values("b"))


@hooks.rule("ttng.tc_gen5_mma")
def wide_factors_add_up_in_f32(form: Form) -> str | None:
    factor, total = tile_of(form.type("a")).element, tile_of(form.type("d")).element
    is_wrong = factor.text in ("bf16", "f32") and differ(total, types.F32)
    return f"expects an accumulator of f32 for factors of {factor}, but found {total}" if is_wrong else None


@hooks.rule("ttng.tc_gen5_mma")
def accumulator_fills_its_columns(form: Form) -> str | None:
    shape, element, layout = tile_of(form.type("d"))
    parts = parts_of(layout, "tensor_memory_encoding")
    if parts["colStride"] != (wanted := 32 // bit_width(element)):
        return f"expects colStride = {wanted} for an accumulator of {element}, but found {parts['colStride']}"
    columns = min(parts["blockN"], share_of(shape, layout)[-1])
    return f"expects an accumulator in blocks of at most 256 columns, but found {columns}" if columns > 256 else None


@hooks.rule("ttng.tc_gen5_mma_scaled")
def scaled_accumulator_is_tall(form: Form) -> str | None:
    rows = parts_of(tile_of(form.type("d")).layout, "tensor_memory_encoding")["blockM"]
    return None if rows == 128 else f"expects an accumulator with blockM = 128, but found {rows}"


@hooks.rule("ttng.tc_gen5_mma", "ttng.warp_group_dot")
def factors_are_laid_out_for_tensor_cores(form: Form) -> str | None:
    for group in "ab":
        if (kind := kind_of(tile_of(form.type(group)).layout)) in ("swizzled_shared", "blocked"):
            return f"can't read '{group}' from a {kind} layout"
    return None


@hooks.rule("ttng.warp_group_dot")
def result_fills_a_warp_group(form: Form) -> str | None:
    shape, _, layout = tile_of(form.type("d"))
    if kind_of(layout) and parts_of(layout).get("versionMajor", 0) != 3:
        return "expects a result with an nvidia_mma layout of version 3"
    sizes = share_of(shape, layout)
    if len(sizes) != 2 or sizes[0] % 64 or sizes[1] % 8:
        return f"expects each CTA's result to be a multiple of [64, 8], but found {sizes_text(sizes)}"
    return None


@hooks.rule("ttng.tmem_load", "ttng.tmem_store", "ttng.tmem_alloc")
def matrices_move(form: Form) -> str | None:
    rank = len(tile_of(form.type("result" if form.name == "ttng.tmem_load" else "src")).shape)
    return None if rank == 2 else f"expects a tensor of rank 2, but found rank {rank}"


@hooks.rule("ttng.tmem_subslice")
def columns_lie_inside(form: Form) -> str | None:
    source, part = tile_of(form.type("src")).shape, tile_of(form.type("result")).shape
    changed = [(size, limit) for size, limit in zip(part, source, strict=False) if size != limit]
    if len(part) != len(source) or len(changed) > 1:
        return f"cuts along one dimension, so it can't make {sizes_text(part)} of {sizes_text(source)}"
    offset = form.integer("offset")
    for size, limit in changed:
        if not 0 <= offset <= limit - size:
            return f"can't take {size} from {offset} on, since that dimension has size {limit}"
    return check_element(form)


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


@hooks.rule("ttng.packed_arith")
def operands_have_the_results_shape(form: Form) -> str | None:
    shape = tile_of(form.type("result")).shape
    halves = [(*shape[:axis], size // 2, *shape[axis + 1 :]) for axis, size in enumerate(shape)]
    for index, (found, element, _) in enumerate(map(tile_of, form.types("operands"))):
        # A byte may hold two values of 4 bits, or one scale.
        if element is types.I8 and found in halves:
            halves = [found]
        elif found != shape:
            wanted = " or ".join(map(sizes_text, halves if element is types.I8 else [shape]))
            return f"expects operand #{index} to have the shape {wanted}, but found {sizes_text(found)}"
    return None
