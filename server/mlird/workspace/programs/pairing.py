"""Pairs the ops of a compiler's generic print with those of the file, by the places that the print names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from mlird.ir.form import Form, Kind, MarkKind
from mlird.ir.tree import Argument, Block, Op, Region
from mlird.sema.accounts import Account, Accounts, Body, Parameter, is_unread, key_of, may_be_operands
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import block_named, index_values, operand_value

_OPS_IN_A_SLICE = 50


class _Unpaired(Exception):
    """A part of the printed op has no counterpart."""


class Pairing:
    def __init__(self, analysis: MlirAnalysis, offset_of: Callable[[str | None], int | None], source: str) -> None:
        self._analysis, self._offset_of, self._source = analysis, offset_of, source
        self._ours: dict[Op, Op] = {}
        """For each printed op."""
        self._accounts: Accounts = {}
        self._ambiguous: set[str] = set()

    def pair(self, printed: Iterable[Op]) -> Iterator[None]:
        """Yields between slices of its work. An op comes before those in it."""
        swallowing: set[Op] = set()
        claims: dict[Op, Op] = {}
        for count, theirs in enumerate(printed, 1):
            for region in theirs.regions:
                index_values(region)
            if (offset := self._offset_of(theirs.form.location)) is not None:
                ours = self._analysis.op_at(offset)
                if ours.block and ours not in claims and _is_same(ours, theirs, offset):
                    self._ours[theirs], claims[ours] = ours, theirs
                elif theirs.parent and theirs.parent.block and self._ours.get(theirs.parent) is not ours:
                    # Neither the module around the text nor an implied terminator, so we have missed an op.
                    swallowing.add(ours)
            if not count % _OPS_IN_A_SLICE:
                yield
        for count, (ours, theirs) in enumerate(claims.items(), 1):
            if is_unread(ours.form) and theirs.form.certain:
                self._add(ours, self._account(ours, theirs, ours not in swallowing))
            if not count % _OPS_IN_A_SLICE:
                yield

    def accounts(self) -> Accounts:
        return {key: account for key, account in self._accounts.items() if key not in self._ambiguous}

    def _add(self, op: Op, account: Account) -> None:
        key = key_of(op, self._analysis.tree_at(op.offset), self._analysis.buffer)
        earlier = self._accounts.setdefault(key, account)
        if earlier is not account and _said(earlier) != _said(account):
            self._ambiguous.add(key)
        elif _shape(earlier) != _shape(account):
            self._accounts[key] = account._replace(bodies=None)

    def _account(self, ours: Op, theirs: Op, may_be_whole: bool) -> Account:
        form, said = Form(), theirs.form
        form.copy_head(ours.form)
        form.name, form.definition, form.generic, form.certain, form.broken = said.name, None, True, True, False
        lists = [] if theirs.regions else list(filter(may_be_operands, ours.regions))
        form.names, form.numbers = [], {}
        for op in (ours, *(each for region in lists for each in region.blocks[0].ops)):
            form.numbers.update({len(form.names) + slot: number for slot, number in (op.form.numbers or {}).items()})
            form.names += op.names
        form.operand_types, form.result_types = said.operand_types, said.result_types
        form.attributes, form.properties, form.location = said.attributes, said.properties, ours.form.location
        slots = {ours.offset + place: slot for slot, place in enumerate(ours.places())} if theirs.regions else {}
        declared = [self._parameters(region, slots) for region in theirs.regions]
        parameters = {slot: parameter for each in declared for slot, parameter in each.items()}
        try:
            form.operands = self._operands(form, theirs, parameters)
            form.successors = [self._successor(ours, theirs, name) for name in theirs.successors]
            bodies = [self._body(ours, *each) for each in zip(theirs.regions, declared, strict=True)]
        except _Unpaired:
            return Account(self._source, form, parameters, None)
        filled = [
            region for region in ours.regions if region not in lists and any(block.ops for block in region.blocks)
        ]
        written = set(map(ours.regions.index, filled))
        # The compiler numbers these anew.
        has_distinct = any(mark.kind is MarkKind.DISTINCT for mark in said.marks)
        is_whole = may_be_whole and not has_distinct and written <= {body.written for body in bodies}
        return Account(self._source, form, parameters, bodies if is_whole else None)

    def _parameters(self, region: Region, slots: dict[int, int]) -> dict[int, Parameter]:
        found = {}
        for position, argument in enumerate(region.blocks[0].arguments if region.blocks else ()):
            if (offset := self._offset_of(argument.location)) in slots and argument.type:
                found[slots[offset]] = Parameter(position, argument.type)
        return found

    def _operands(self, form: Form, theirs: Op, parameters: dict[int, Parameter]) -> list[int]:
        numbers, slots = form.numbers or {}, dict[tuple[str, int], list[int]]()
        for slot in range(len(form.result_counts), len(form.names)):
            if slot not in parameters:
                slots.setdefault((form.names[slot], numbers.get(slot, 0)), []).append(slot)
        found = []
        for index in range(len(theirs.form.operands)):
            if not (left := slots.get(self._spelling(theirs, index))):
                raise _Unpaired
            # The text may name once what the op takes twice.
            found.append(left.pop(0) if len(left) > 1 else left[0])
        return found

    def _spelling(self, user: Op, index: int) -> tuple[str, int]:
        """The file's name and number for an operand in the print."""
        value = operand_value(user, index)
        if value and isinstance(value.owner, Argument):
            if (offset := self._offset_of(value.owner.location)) is not None:
                holder = self._analysis.op_at(offset)
                if name := dict(zip(holder.places(), holder.names, strict=True)).get(offset - holder.offset):
                    return name, 0
        elif value and (definer := self._ours.get(value.holder)):
            number = value.index
            for name, count in zip(definer.names, definer.form.result_counts, strict=False):
                if number < count:
                    return name, number
                number -= count
        raise _Unpaired

    def _successor(self, ours: Op, theirs: Op, name: str) -> int:
        target = block_named(theirs.block.region, name) if theirs.block else None
        block = target and self._block_of(target)
        if not (block and block.label and block.label.name in ours.names):
            raise _Unpaired
        return ours.names.index(block.label.name)

    def _block_of(self, printed: Block) -> Block | None:
        return next((self._ours[op].block for op in printed.ops if op in self._ours), None)

    def _body(self, ours: Op, printed: Region, parameters: dict[int, Parameter]) -> Body:
        if not printed.blocks:
            return Body(None)
        entry, ops = printed.blocks[0], [op for block in printed.blocks for op in block.ops]
        region = next((block.region for block in map(self._block_of, printed.blocks) if block), None)
        if region is None and entry.arguments and not parameters:
            region = self._region_with(entry.arguments[0])
        blocks = region.blocks if region else []
        written = [op for block in blocks for op in block.ops]
        implied = ops[len(written) :]
        arguments = len(blocks[0].arguments) if blocks and blocks[0].label else len(parameters)
        if (
            (region and region.op is not ours)
            or len(printed.blocks) != max(len(blocks), 1)
            or arguments != len(entry.arguments)
            or [self._ours.get(op) for op in ops[: len(written)]] != written
            or any(op.names or op.regions or op.block is not printed.blocks[-1] for op in implied)
        ):
            raise _Unpaired
        return Body(ours.regions.index(region) if region else None, list(parameters), [op.form for op in implied])

    def _region_with(self, printed: Argument) -> Region | None:
        offset = self._offset_of(printed.location)
        label = None if offset is None else self._analysis.op_at(offset)
        return label.block.region if label and label.block and label.form.kind is Kind.LABEL else None


def _is_same(ours: Op, theirs: Op, offset: int) -> bool:
    named = sum(ours.form.result_counts)
    return (
        ours.span()[0] == offset
        and f".{theirs.name}".endswith(f".{ours.name}")
        and named in (0, len(theirs.form.result_types))
    )


def _said(account: Account) -> object:
    form = account.form
    attributes = {name: value.text for name, value in form.attributes.items()}
    return form.name, list(form.operand_types), list(form.result_types), attributes, account.parameters


def _shape(account: Account) -> Sequence[object] | None:
    if account.bodies is None:
        return None
    return [(*body[:2], body.implied is None, [form.name for form in body.implied or ()]) for body in account.bodies]
