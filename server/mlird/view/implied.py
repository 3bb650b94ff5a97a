"""Makes the ops and blocks that custom syntax leaves out. They lead to the tree, but the tree does not lead to them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from mlird.ir.attributes import quoted
from mlird.ir.definitions import OpDef
from mlird.ir.form import Form, Unknown
from mlird.ir.formats import OptionalGroup, Variable
from mlird.ir.tree import Block, Op, Region
from mlird.sema.names import index_values
from mlird.sema.rules import IMPLIED_REGION, IMPLIED_TERMINATOR
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.roles import Role
from mlird.syntax.endings import attach
from mlird.syntax.models import Library
from mlird.syntax.trees import read_tree

FRESH_NAME = "%implied"

_MOST_REMEMBERED = 5_000


class Implied:
    """Each method raises `Unknown` if the op's dialect can't tell. What it makes has no width."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._models: dict[Sequence[str], Region] = {}

    def region(self, op: Op, definition: OpDef, index: int) -> Region:
        """The op's own, if its text says all."""
        own = op.regions[index]
        if own.blocks:
            return own
        if not own.width and (hook := definition.hooks.one(IMPLIED_REGION)):
            numbers = count()
            whole = _copied_region(self._model(hook(op, lambda: f"{FRESH_NAME}{next(numbers)}")))
        elif own.width and _has_a_block(definition, index):
            whole = Region(own.setting)
            whole.blocks = [Block(whole)]
        else:
            return own
        whole.op, whole.start, whole.width = op, own.start, own.width
        return whole

    def terminator(self, block: Block, definition: OpDef) -> Op | None:
        """Of a region's last block."""
        name = definition.implicit_terminator
        if name is None or (block.ops and block.ops[-1].form.has_trait("Terminator")):
            return None
        if not name:
            raise Unknown
        hook = definition.hooks.one(IMPLIED_TERMINATOR)
        lines = hook(block.region.op) if hook else [f"{quoted(name)}() : () -> ()"]
        return _copied_op(self._model(lines).blocks[0].ops[0], block, block.region.width)

    def holder(self, op: Op, name: str) -> Region:
        """The second region of an op whose text shows the operands and regions of a holder as its own."""
        form, own, region = Form(), op.form, Region(op.regions[0].setting)
        form.name, form.definition, form.certain = name, self._library.source.registry.op(name), True
        form.operands, form.operand_types, form.numbers = own.operands, own.operand_types, own.numbers
        region.op, region.blocks = op, [Block(region)]
        holder = Op(form, op.names, 0, 0, region.blocks[0])
        holder.regions, region.blocks[0].ops = op.regions[1:], [holder]
        return region

    def _model(self, lines: Sequence[str]) -> Region:
        key = tuple(lines)
        if key not in self._models:
            if len(self._models) > _MOST_REMEMBERED:
                self._models.clear()
            text = "\n".join(['"builtin.module"() ({', *lines, "}) : () -> ()"])
            tree, _ = read_tree(text, Chunk(0, len(text), Role.SOURCE), self._library)
            if any(op.form.broken for op in tree.root.walk()):
                raise Unknown
            self._models[key] = tree.ops[0].regions[0]
        return self._models[key]


def _copied_region(model: Region) -> Region:
    region = Region(model.setting)
    for source in model.blocks:
        block = Block(region)
        block.label = source.label and Op(source.label.form, source.label.names, 0, 0, block)
        for each in source.arguments:
            argument = each.named(each.name)
            assert block.label is not None
            argument.block, argument.holder = block, block.label
            block.arguments.append(argument)
        block.ops = [_copied_op(op, block, place) for place, op in enumerate(source.ops)]
        region.blocks.append(block)
    index_values(region)
    return region


def _copied_op(model: Op, block: Block, start: int) -> Op:
    op = Op(model.form, model.names, start, 0, block)
    if model.regions:
        attach(op, [_copied_region(each) for each in model.regions])
    return op


def _has_a_block(definition: OpDef, region: int) -> bool:
    """Whether custom syntax makes a block for a region that is written `{}`."""
    declared = definition.regions[region : region + 1]
    optional = [each.present[0] for each in definition.format or () if isinstance(each, OptionalGroup)]
    if any(Variable(each.name) in optional for each in declared):
        return False  # An empty region counts as absent there.
    return "SingleBlock" in definition.traits or any(each.min_blocks for each in declared)
