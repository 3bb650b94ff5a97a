"""The ops of one chunk with all that their text implies. It never changes the tree, and None means unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mlird.ir.attributes import Attribute
from mlird.ir.definitions import EffectKind
from mlird.ir.form import Form, Kind, Unknown
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Block, Op, Region, Tree, Value, real_ops
from mlird.sema.accounts import Account
from mlird.sema.names import find_owner, index_values, value_of
from mlird.sema.rules import IMPLIED_HOLDER, UNNAMED_RESULTS
from mlird.skeleton.aliases import Aliases
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.code import Span, without_comments
from mlird.syntax.models import Library
from mlird.syntax.trees import read_tree
from mlird.view.accounted import accounted_regions
from mlird.view.implied import Implied
from mlird.view.meaning import Meaning, Meanings, is_read


class Use(NamedTuple):
    op: Op
    operand: int
    """Its position among `View.operands`."""


class Viewer:
    """What the views of texts that are read together share."""

    def __init__(self, registry: Registry, pause: Callable[[], None] = lambda: None) -> None:
        self.pause = pause
        """Called now and then in long work on its views. It may raise, to stop that."""
        self.library = Library(registry, verbatim=True)
        self.implied = Implied(self.library)
        self.meanings = Meanings(self.library)

    def read(self, text: str, chunk: Chunk, aliases: Aliases | None = None) -> View:
        """Of a chunk's clean text, which is not verified."""
        tree, _ = read_tree(text, chunk, self.library, lambda _: self.pause())
        pending = list(tree.root.regions)
        while pending:
            region = pending.pop()
            index_values(region)
            for block in region.blocks:
                for op in block.ops:
                    if op.regions:
                        pending += op.regions
        return View(tree, text, self, aliases)


class View:
    """An op that the text leaves out has no width."""

    def __init__(
        self,
        tree: Tree,
        text: str,
        viewer: Viewer,
        aliases: Aliases | None = None,
        account_of: Callable[[Op], Account | None] | None = None,
    ) -> None:
        """An op that a compiler has given a whole account of counts as known."""
        self.tree, self.text, self.viewer = tree, text, viewer
        self._account_of = account_of
        self._accounts: dict[Op, Account | None] = {}
        self.aliases = aliases or Aliases(self._alias_definitions)
        self.incomplete: set[Op] = set()
        """The ops that have been looked into, and leave out something that their dialect can't tell."""
        self._regions: dict[Op, Sequence[Region]] = {}
        self._ops: dict[Block, Sequence[Op]] = {}
        self._users: dict[Value, list[Use]] | None = None

    @property
    def module(self) -> Op:
        """The one that the text has, or else the one that MLIR puts around it."""
        ops = real_ops(self.tree.ops)
        return ops[0] if len(ops) == 1 and ops[0].name == "builtin.module" else self.tree.root

    def is_implied(self, op: Op) -> bool:
        return not op.width or op.block is None

    def account(self, op: Op) -> Account | None:
        if self._account_of is None or not op.width:
            return None
        if op not in self._accounts:
            found = self._account_of(op)
            self._accounts[op] = found if found and found.bodies is not None else None
        return self._accounts[op]

    def form(self, op: Op) -> Form:
        if account := self.account(op):
            return account.form
        return op.form.without_operands() if op.regions and _holder_of(op) else op.form

    def names(self, op: Op) -> Sequence[str]:
        """That in each slot of `form`."""
        return account.form.names if (account := self.account(op)) else op.names

    def meaning(self, op: Op) -> Meaning:
        return self.viewer.meanings.of(op, self.form(op), self.text, self.span(op)[0])

    def span(self, op: Op) -> Span:
        """In `text`."""
        start = op.offset - self.tree.start
        return start, start + op.width

    def regions(self, op: Op) -> Sequence[Region]:
        if account := self.account(op):
            if op not in self._regions:
                self._regions[op] = accounted_regions(op, account)
            return self._regions[op]
        definition = op.form.definition
        if not op.regions or definition is None or op.form.generic or not op.form.certain or not op.width:
            return op.regions
        found = self._regions.get(op)
        if found is None:
            implied, holder = self.viewer.implied, _holder_of(op)
            try:
                found = [implied.region(op, definition, index) for index in range(len(op.regions))]
            except Unknown:
                found = op.regions
                self.incomplete.add(op)
            self._regions[op] = found = [found[0], implied.holder(op, holder)] if holder else found
        return found

    def ops(self, block: Block) -> Sequence[Op]:
        """Without the definitions of aliases and the like."""
        region = block.region
        form = region.op.form
        if region.op.block is None:
            return real_ops(block.ops)
        if self.account(region.op):
            return block.ops
        definition = form.definition
        if definition is None or definition.implicit_terminator is None or form.generic or not form.certain:
            return block.ops
        found = self._ops.get(block)
        if found is None:
            found = block.ops
            try:
                if block is region.blocks[-1] and (last := self.viewer.implied.terminator(block, definition)):
                    found = [*block.ops, last]
            except Unknown:
                self.incomplete.add(region.op)
            self._ops[block] = found
        return found

    def walk(self, top: Op | None = None) -> Iterator[Op]:
        """An op and all inside it, each before those that it holds."""
        pending = [top or self.module]
        while pending:
            yield (op := pending.pop())
            for region in reversed(self.regions(op)):
                for block in reversed(region.blocks):
                    pending += reversed(self.ops(block))

    def owner(self, op: Op, name: str) -> Op | Argument | None:
        """What defines a name that the op uses."""
        found = find_owner(op, name)
        if isinstance(found, Argument) and self.account(found.holder):
            # The tree's is a guess, and a value must be the one that `regions` gives.
            inside = (each for each in self.regions(found.holder) if each.start == found.block.region.start)
            found = next((each.values[name] for each in inside if name in each.values), found)
        return op.block.ops[-1] if found is None and name == UNNAMED_RESULTS and op.block else found

    def operands(self, op: Op) -> list[Value | None]:
        """In the order of the generic form; if the op's syntax is not known, of its text."""
        form, found = self.form(op), list[Value | None]()
        for slot in form.operands if form.certain else sorted([*form.operands, *form.loose]):
            name, number = self.names(op)[slot], form.numbers.get(slot, 0) if form.numbers else 0
            owner = self.owner(op, name)
            if owner is not None and name == UNNAMED_RESULTS:
                found.append(Value(owner, 0, number))
            else:
                found.append(None if owner is None else value_of(owner, name, number))
        return found

    def results(self, op: Op) -> list[Value]:
        counts = op.form.result_counts or [len(self.form(op).result_types)]
        return [Value(op, slot, number) for slot, count in enumerate(counts) for number in range(count)]

    def users(self, value: Value) -> Sequence[Use]:
        if self._users is None:
            self._users = {}
            for op in self.walk():
                for position, operand in enumerate(self.operands(op)):
                    if operand is not None:
                        self._users.setdefault(operand, []).append(Use(op, position))
        return self._users.get(value, ())

    def attributes(self, op: Op) -> Mapping[str, Attribute] | None:
        """Properties and defaults included."""
        form = self.form(op)
        if not is_read(form):
            return None
        return {**self.viewer.meanings.defaults(form), **form.attributes}

    def effects(self, op: Op) -> set[EffectKind] | None:
        """What it may do to memory, with the ops in its regions where those count."""
        definition = op.form.definition
        if definition is None or definition.effects is None:
            return None
        found = {each.kind for each in definition.effects}
        if "HasRecursiveMemoryEffects" in definition.traits:
            for inner in (each for region in self.regions(op) for block in region.blocks for each in self.ops(block)):
                if (effects := self.effects(inner)) is None:
                    return None
                found |= effects
        return found

    def _alias_definitions(self) -> dict[str, str]:
        found = {}
        for op in reversed(self.tree.ops):
            if op.form.kind is Kind.ALIAS:
                lines = without_comments(self.text[op.start : op.start + op.width]).partition("=")[2].split("\n")
                found[op.name] = " ".join(filter(None, map(str.strip, lines)))
        return dict(reversed(found.items()))


def _holder_of(op: Op) -> str | None:
    form = op.form
    return form.definition.hooks.one(IMPLIED_HOLDER) if form.definition and form.certain and not form.generic else None
