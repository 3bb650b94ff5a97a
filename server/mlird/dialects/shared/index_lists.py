"""Lists that mix constants and values, such as the `[%i, 0]` of a slice."""

from __future__ import annotations

from functools import lru_cache

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import DenseArrayAttr
from mlird.ir.types import DYNAMIC, I1, I64, Type
from mlird.skeleton.patterns import BLANK
from mlird.syntax.op_parser import OpParser
from mlird.text.regex import regex

hooks = Hooks()

_ONLY_CONSTANTS = regex(rf"(\[[0-9]{{1,18}}(?:, [0-9]{{1,18}}){{0,9}}+\]){BLANK}")


@lru_cache(256)
def _constants(text: str) -> DenseArrayAttr:
    return DenseArrayAttr(I64, list(map(int, text[1:-1].split(", "))))


def read_index_list(
    p: OpParser, values: str, constants: str, opener: str = "[", scalable: str = "", typed: bool = False
) -> None:
    """Stores the values as the operands `values`, and the list, with `DYNAMIC` for each value, as `constants`.

    `scalable` names the flags for entries in brackets of their own. With `typed`, each value has a `: type`.
    """
    uses: list[int] = []
    types: list[Type] = []
    flags: list[int] = []

    def entry() -> int:
        flags.append(p.accept("["))
        number = p.optional_integer()
        if number is None:
            if not p.at("%"):
                p.expected("an integer or a value")
            uses.append(p.operand())
            if typed:
                types.append(p.colon_type())
        if flags[-1]:
            p.expect("]")
        return DYNAMIC if number is None else number

    p.attributes[constants] = DenseArrayAttr(I64, p.bracketed(opener, entry))
    p.add(values, uses, types if typed else None)
    if scalable:
        p.attributes[scalable] = DenseArrayAttr(I1, flags)


@hooks.directive("DynamicIndexList")
def dynamic_index_list(p: OpParser, values: str, constants: str, *options: str) -> None:
    """The options may name the flags of scalable entries, the values' types, and the kind of bracket."""
    if not options:
        # Model dumps are full of slices, and most of their lists hold a few constants.
        if match := _ONLY_CONSTANTS.match(p.text, p.pos):
            p.attributes[constants], p.end, p.pos = _constants(match[1]), match.end(1), match.end()
        else:
            read_index_list(p, values, constants)
        return
    scalable = next((option for option in options if option in p.definition.fields), "")
    # The kind of bracket is C++ that the catalog does not hold.
    opener = "(" if p.at("(") and any(option in ("", "Paren") for option in options) else "["
    read_index_list(p, values, constants, opener, scalable, typed=values in options)
