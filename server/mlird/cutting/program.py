"""The ops that the text of a chunk spells out, and what they use: values, symbols and types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mlird.ir.form import Kind
from mlird.ir.tree import Block, Op, Value
from mlird.ir.types import Type, UnknownType
from mlird.sema.checker import Checker
from mlird.sema.names import declared_arguments, meaning_of, value_named
from mlird.sema.symbols import surely_defines_symbol, symbol_name
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.code import Span, aliases_in, squeezed
from mlird.skeleton.roles import Role
from mlird.skeleton.symbols import mentions
from mlird.text.diagnostics import Severity
from mlird.view.operations import View, Viewer
from mlird.view.spans import written_parts

_STATEMENTS = (Kind.OP, Kind.JUNK)


class Mention(NamedTuple):
    """A use of a value. Unlike an operand, it has a place in the text, and may be one that unknown syntax hides."""

    slot: int
    value: Value


class Program:
    def __init__(self, view: View) -> None:
        self.view, self.text, self.root = view, view.text, view.tree.root
        self._mentions: dict[Op, list[Mention]] = {}
        self._symbols_used: dict[Op, list[Op]] = {}
        self._types: dict[Value, str | None] = {}

    @staticmethod
    def read(text: str, viewer: Viewer) -> Program:
        return Program(viewer.read(text, Chunk(0, len(text), Role.SOURCE)))

    @cached_property
    def ops(self) -> list[Op]:
        """In the order of the text."""
        return self.inside(self.root)

    @cached_property
    def faults(self) -> set[tuple[str, str]]:
        """The code of each error, and the name of its op."""
        return {(code, op.name) for op, code in self.errors()}

    def errors(self) -> list[tuple[Op, str]]:
        checker = Checker(self.view.tree)
        checker.add_region(self.root.regions[0])
        found = (each for problems in checker.problems.values() for each in problems)
        return [(each.op, each.code) for each in found if each.severity is Severity.ERROR]

    def inside(self, op: Op) -> list[Op]:
        return [each for each in op.walk() if each is not op and each.form.kind in _STATEMENTS and each.width]

    def own_spans(self, op: Op) -> list[Span]:
        """Its text around its regions."""
        start, end = self.view.span(op)
        bodies = sorted((start + each.start, start + each.start + each.width) for each in op.regions if each.width)
        bounds = [start, *(each for body in bodies for each in body), end]
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def own_text(self, op: Op) -> str:
        return " ".join([self.text[start:end] for start, end in self.own_spans(op)])

    def mentions(self, op: Op) -> list[Mention]:
        found = self._mentions.get(op)
        if found is None:
            form, found = op.form, []
            declared = declared_arguments(op) if op.regions else {}
            for slot in dict.fromkeys([*form.operands, *form.loose, *form.repeats]):
                if slot in declared:
                    value: Value | None = meaning_of(op, declared[slot])
                else:
                    value = value_named(op, op.names[slot], form.numbers.get(slot, 0) if form.numbers else 0)
                if value is not None and value.holder is not op:
                    found.append(Mention(slot, value))
            self._mentions[op] = found
        return found

    def used_by(self, op: Op) -> list[Value]:
        return [each.value for each in self.mentions(op)]

    def users(self, value: Value) -> Sequence[Op]:
        return self._users.get(value, ())

    @cached_property
    def _users(self) -> dict[Value, list[Op]]:
        found: dict[Value, list[Op]] = {}
        for op in self.ops:
            for each in self.mentions(op):
                found.setdefault(each.value, []).append(op)
        return found

    def results(self, op: Op) -> list[Value]:
        """Those that have names."""
        return self.view.results(op) if op.form.result_counts else []

    def is_used(self, op: Op) -> bool:
        return any(map(self.users, self.results(op)))

    def is_function(self, op: Op) -> bool:
        """With a body. An op of unknown syntax is one if it looks the part."""
        form = op.form
        if form.symbol is None or form.result_counts or not (op.regions and op.regions[0].blocks):
            return False
        if form.definition:
            return "FunctionOpInterface" in form.definition.traits
        if form.generic:
            return "function_type" in form.attributes
        return self.text.startswith(("(", " ("), self.view.span(op)[0] + op.place(form.symbol.end))

    def function_around(self, op: Op) -> Op | None:
        return next((each for each in op.ancestors() if self.is_function(each)), None)

    def terminator(self, block: Block) -> Op | None:
        """The op that ends the block in the text, or that may."""
        last = block.ops[-1] if block.ops else None
        if last is None or not last.width or block.region.op is self.root:
            return None
        if last.form.definition:
            return last if "Terminator" in last.form.definition.traits else None
        has_none = len(block.region.blocks) == 1 and block.region.op.form.has_trait("NoTerminator")
        return None if has_none or last.form.result_counts or self.is_function(last) else last

    def terminators(self, op: Op) -> list[Op]:
        return [last for region in op.regions for block in region.blocks if (last := self.terminator(block))]

    def is_terminator(self, op: Op) -> bool:
        return op.block is not None and self.terminator(op.block) is op

    def symbols_used(self, op: Op) -> list[Op]:
        """The ops that may define the symbols in its own text, or in the aliases there."""
        found = self._symbols_used.get(op)
        if found is None:
            text = self.own_text(op)
            text = self.view.aliases.expand(text) if self._has_symbols_in_aliases else text
            names = mentions(text, 0, len(text)) if "@" in text else set()
            if names and (surely_defines_symbol(op) or self.is_function(op)):
                names.discard(symbol_name(op) or "")
            candidates = (each for name in sorted(names) for each in self._symbols.get(name, ()))
            found = self._symbols_used[op] = [each for each in candidates if _is_in_reach(each, op, names)]
        return found

    def initializers(self, symbol: Op) -> Sequence[Op]:
        """Those that may give a global its value before any function runs."""
        return self._initializers.get(symbol, ())

    @cached_property
    def _initializers(self) -> dict[Op, list[Op]]:
        found: dict[Op, list[Op]] = {}
        for op in filter(_is_initializer, self.ops):
            for symbol in self._globals_set_by(op):
                found.setdefault(symbol, []).append(op)
        return found

    def _globals_set_by(self, holder: Op) -> set[Op]:
        """An op that names one may set it, unless it is a load. Calls are followed."""
        found, seen, pending = set[Op](), {holder}, [holder]
        while pending:
            for op in self.inside(pending.pop()):
                for symbol in self.symbols_used(op):
                    if self.is_function(symbol):
                        pending += [symbol] * (symbol not in seen)
                        seen.add(symbol)
                    elif not symbol.regions and "load" not in op.name:
                        found.add(symbol)
        return found

    @cached_property
    def _has_symbols_in_aliases(self) -> bool:
        return any("@" in each for each in self.view.aliases.definitions.values())

    @cached_property
    def _symbols(self) -> dict[str, list[Op]]:
        found: dict[str, list[Op]] = {}
        for op in self.ops:
            if (name := symbol_name(op)) and (surely_defines_symbol(op) or not self._is_in_code(op)):
                found.setdefault(name, []).append(op)
        return found

    def _is_in_code(self, op: Op) -> bool:
        return any(self.is_function(each) or _is_initializer(each) for each in op.ancestors())

    def type_text(self, value: Value) -> str | None:
        """As the text spells it. In unknown syntax a guess counts only if a user of the value bears it out."""
        if value not in self._types:
            found = self.sure_type(value) or self._borne_out(value)
            self._types[value] = None if found is None else self._spelling(found, value.holder)
        return self._types[value]

    def sure_type(self, value: Value) -> Type | None:
        found = value.type or next(self._types_at_uses(value), None)
        return None if isinstance(found, UnknownType) else found

    def _types_at_uses(self, value: Value) -> Iterator[Type]:
        for user in self.users(value):
            if user.form.certain:
                types = dict(zip(user.form.operands, user.form.operand_types, strict=False))
                yield from (found for slot, each in self.mentions(user) if each == value and (found := types.get(slot)))

    def _borne_out(self, value: Value) -> Type | None:
        guess = value.likely_type
        if guess is None or isinstance(guess, UnknownType):
            return None
        texts = (squeezed(self.view.aliases.expand(self.own_text(user))) for user in self.users(value))
        return guess if any(squeezed(guess.text) in text for text in texts) else None

    def _spelling(self, type: Type, holder: Op) -> str:
        """With its aliases, which only makes a difference worth the search for a type that has parts."""
        if (
            "<" in type.text
            and self._type_aliases
            and not self._type_aliases.isdisjoint(aliases_in(self.own_text(holder)))
        ):
            for part in written_parts(self.view, holder):
                if part.value is type and part.key is None:
                    return self.text[part.start : part.end]
        return type.text

    @cached_property
    def _type_aliases(self) -> set[str]:
        """Those that may stand in a type."""
        aliases = self.view.aliases
        return {name for name in aliases.definitions if not aliases.is_location(name)}


def _is_initializer(op: Op) -> bool:
    return bool(op.regions) and op.name.endswith(".initializer")


def _is_in_reach(symbol: Op, user: Op, names: set[str]) -> bool:
    """Whether each named op around the symbol also holds its user, or is named by it."""
    around = {user, *user.ancestors()}
    holders = (each for each in symbol.ancestors() if each not in around)
    return symbol is not user and all((name := symbol_name(each)) is None or name in names for each in holders)


def arguments_of(block: Block) -> list[Value]:
    return [Value(each, each.slot) for each in block.arguments]
