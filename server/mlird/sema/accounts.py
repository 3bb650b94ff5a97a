"""What the user's compiler has said of ops that mlird can't read.

An op's parser sees only the op's own text, so an account holds wherever that text stands. Edits need no bookkeeping.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mlird.ir.form import Form, Kind
from mlird.ir.tree import Op, Region, Tree, start_of
from mlird.ir.types import Type, UnknownType
from mlird.skeleton.aliases import digest
from mlird.skeleton.code import aliases_in
from mlird.text.buffer import Buffer

_MOST_IN_A_LIST = 100


class Parameter(NamedTuple):
    """An argument of a region, which the op's own text declares."""

    position: int
    type: Type


class Body(NamedTuple):
    """One region of the generic form."""

    written: int | None
    """Which of the op's regions in the tree it is. None if its text has no op."""
    slots: Sequence[int] = ()
    """Of its parameters."""
    implied: Sequence[Form] | None = None
    """The ops at its end that the text leaves out. None if it has no block."""


class Account(NamedTuple):
    source: str
    """The compiler's name."""
    form: Form
    """With the names and slots of the op in the tree, and then those of any list that the tree takes for a region."""
    parameters: Mapping[int, Parameter]
    """By their slots."""
    bodies: Sequence[Body] | None
    """None if some part has no counterpart in the tree. Then only its types and attributes hold."""


Accounts = dict[str, Account]
"""By `key_of` their ops."""


def is_unread(form: Form) -> bool:
    """Whether a compiler may know more of it."""
    if form.kind is not Kind.OP:
        return False
    if not form.certain or form.has_unread_clause:
        return True
    return any(each is None or isinstance(each, UnknownType) for each in (*form.operand_types, *form.result_types))


def key_of(op: Op, tree: Tree, buffer: Buffer) -> str:
    """Of all that an op's reading depends on. A region's last op may be implied, or give the results their types."""
    parts = [op.name, _own_text(op, buffer)]
    for region in op.regions:
        if may_be_operands(region):
            parts.append(buffer.slice(region.offset, region.offset + region.width))
        for block in region.blocks[-1:]:
            parts += [_own_text(last, buffer) if op.form.result_counts else last.name for last in block.ops[-1:]]
        parts.append("{}")
    text = "\0".join(parts)
    values = [alias.value.text for name in aliases_in(text) if (alias := tree.aliases.get(name))]
    return digest("\0".join([text, *values]))


def may_be_operands(region: Region) -> bool:
    """Whether it may be no region, but a list in braces such as `{ ro %a, wo %b }`."""
    ops = [op for block in region.blocks[:1] for op in block.ops[:_MOST_IN_A_LIST]]
    is_list = region.sniffed and len(region.blocks) == 1 and 0 < len(ops) < _MOST_IN_A_LIST
    return is_list and not any(op.regions or op.form.certain or op.form.result_counts or "." in op.name for op in ops)


def _own_text(op: Op, buffer: Buffer) -> str:
    base, cuts = op.offset, [0]
    for region in sorted(op.regions, key=start_of):
        cuts += [region.start, region.start + region.width] if region.width else []
    cuts.append(op.width)
    return "{}".join(buffer.slice(base + low, base + high) for low, high in zip(cuts[::2], cuts[1::2], strict=True))
