"""The constants that an op holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mlird.cutting.program import Program
from mlird.ir.attributes import ArrayAttr, DictionaryAttr, ElementsAttr
from mlird.ir.tree import Op
from mlird.view.spans import written_parts

Key = str | tuple[Op, int]
"""Equal for the uses of one resource."""


def weights_in(program: Program, op: Op) -> Iterator[tuple[Key, ElementsAttr]]:
    """Its resources; and its literals with more than one value, if it may be a constant or a global."""
    form = op.form
    if form.certain:
        values: Iterable[object] = form.attributes.values()
    else:
        has_any = "dense" in program.view.aliases.expand(program.own_text(op))
        values = [each.value for each in written_parts(program.view, op)] if has_any else ()
    for number, each in enumerate(_elements_in(values)):
        if is_resource(each):
            name = (each.literal or "").strip('" ')
            # The blobs that were left out all have one name.
            yield (op, number) if name in ("", "__elided__") else name, each
        elif not form.operands and each.kind == "dense" and (each.literal is None or each.literal[:1] in ("[", '"')):
            yield (op, number), each


def is_resource(attribute: ElementsAttr) -> bool:
    return attribute.kind == "dense_resource"


def _elements_in(values: Iterable[object]) -> Iterator[ElementsAttr]:
    for each in values:
        if isinstance(each, ElementsAttr):
            yield each
        elif isinstance(each, ArrayAttr):
            yield from _elements_in(each.elements)
        elif isinstance(each, DictionaryAttr):
            yield from _elements_in(each.entries.values())
