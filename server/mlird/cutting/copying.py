"""Copies the text of the ops that a plan keeps, with their comments, and the aliases and resources that they need."""

from __future__ import annotations

from collections.abc import Container, Iterator

from mlird.cutting.plans import Cut, Plan
from mlird.cutting.program import Program
from mlird.cutting.resources import with_resources
from mlird.ir.form import Kind
from mlird.ir.tree import Block, Op, Region
from mlird.sema.names import result_names
from mlird.skeleton.chunks import Opener
from mlird.skeleton.code import without_comments
from mlird.skeleton.patterns import ALIAS_NAME, BARE_ID, SLASHES, STRING, unescape
from mlird.syntax.metadata import Resource
from mlird.text.edits import TextEdit, edited
from mlird.text.regex import regex

_REST_OF_LINE = regex(rf"[ \t]*+(?:{SLASHES}|\r(?=\n)|(?=\n|\Z))")
_NUMBER = regex(r"(?:#[0-9]++)?+")
_KEY = regex(rf"<\s*+({BARE_ID}|{STRING})\s*+>")


def text_of(program: Program, cut: Cut) -> str:
    return copied(Plan(program, cut))


def copied(plan: Plan) -> str:
    """Its lines end with LF."""
    return _Copier(plan).file().replace("\r\n", "\n")


class _Copier:
    """A statement's piece of the text runs from the end of the line above its comments to the end of its own."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.program, self.view, self.text = plan, plan.program, plan.program.view, plan.program.text
        self.holders = {each for op in plan.kept for each in op.ancestors()}
        self._shown = self.holders | plan.kept
        self.has_renames = bool(plan.substitutes or plan.new_names or plan.cut.replaced)

    def file(self) -> str:
        text, tree, region = self.text, self.view.tree, self.program.root.regions[0]
        first = 0 if tree.chunk.opener is Opener.NOTHING else text.find("\n") + 1
        # What a blank line sets apart at the top is about the file, and not about its first statement.
        heading = text[first : self.view.span(tree.ops[0])[0] if tree.ops else len(text)]
        first += max(heading.rfind("\n\n") + 1, heading.rfind("\n\r\n") + 1, 0)
        pieces = {op: self._piece(op, start) for op, start in self._starts(region, first)}
        code = without_comments("".join(piece for op, piece in pieces.items() if op.form.kind is not Kind.ALIAS))
        aliases = self._aliases_needed(code)
        code += "".join(self.program.own_text(op) for op in aliases)
        parts = [heading[: max(heading.rfind("\n\n"), heading.rfind("\n\r\n"), 0)], *self._stand_ins(region, "")]
        for op, start in self._starts(region, first):
            if op.form.kind is Kind.METADATA:
                parts.append(self._metadata(op, code))
            elif op in aliases or pieces[op]:
                piece = text[start : self._end_of(op)] if op in aliases else pieces[op]
                parts.append(piece if "\n" in piece[: len(piece) - len(piece.lstrip()) + 1] else f"\n{piece.lstrip()}")
        return "".join(parts).strip() + "\n"

    def _aliases_needed(self, code: str) -> set[Op]:
        defined, found, pending = self.view.tree.aliases, set[Op](), [code]
        while pending and defined:
            for name in set(ALIAS_NAME.findall(pending.pop())):
                if name in defined and (op := defined[name].op) not in found:
                    found.add(op)
                    pending.append(self.program.own_text(op))
        return found

    def _metadata(self, op: Op, code: str) -> str:
        keys = {unescape(each[1:-1]) if each[0] == '"' else each for each in _KEY.findall(code)}

        def is_wanted(resource: Resource) -> bool:
            if resource.section == "external_resources":
                return not self.plan.cut.is_faithful
            return resource.key in keys or (resource.owner != "builtin" and resource.key in code)

        edit = with_resources(self.text, self.view.span(op)[0], is_wanted)
        section = edit.text if edit else self.program.own_text(op)
        return section and f"\n\n{section}"

    def _line_end(self, position: int) -> int:
        """Past the comment that follows."""
        rest = _REST_OF_LINE.match(self.text, position)
        return rest.end() if rest else position

    def _end_of(self, op: Op) -> int:
        return self._line_end(self.view.span(op)[1])

    def _starts(self, region: Region, position: int, wanted: Container[Op] | None = None) -> Iterator[tuple[Op, int]]:
        """Each statement and label, and where its piece starts."""
        before = None
        for block in region.blocks:
            for op in [block.label, *block.ops] if block.label else block.ops:
                if op.width:
                    if wanted is None or op in wanted:
                        yield op, self._end_of(before) if before else position
                    before = op

    def _piece(self, op: Op, start: int) -> str:
        if op in self.plan.kept:
            first, last = self.view.span(op)
            return self.text[start:first] + self._statement(op) + self.text[last : self._line_end(last)]
        if op not in self.holders:
            return ""
        hoisted = "".join(self._contents(each) for each in op.regions if each.width)
        inner = next(each for each in self.program.inside(op) if each.parent is op)
        return hoisted.replace(f"\n{self._indent(inner)}", f"\n{self._indent(op)}")

    def _indent(self, op: Op) -> str:
        start = self.view.span(op)[0]
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        return before[: len(before) - len(before.lstrip())]

    def _statement(self, op: Op) -> str:
        start, end = self.view.span(op)
        edits = self._renames(op, start) if self.has_renames and op.form.kind is Kind.OP else []
        if op.form.kind is Kind.LABEL and op.parent:
            edits += [each for each in self.plan.edits.get(op.parent, ()) if each.start == start and each.end == end]
        signature = self.plan.edits.get(op, ())
        for region in op.regions:
            if region.width and region.blocks:
                first, last = start + region.start + 1, start + region.start + region.width
                label = "".join(each.text for each in signature if each.start == each.end == first)
                body = self.text[first : self._line_end(first)] + label + self._contents(region)
                edits.append(TextEdit(first, last, self._joined(body, self._tail(region, first, last))))
        edits += [
            each for each in signature if any(low <= each.start <= high for low, high in self.program.own_spans(op))
        ]
        return edited(self.text, edits, (start, end))

    def _tail(self, region: Region, first: int, last: int) -> str:
        """From the end of its last statement."""
        block = region.blocks[-1]
        final = block.ops[-1] if block.ops else block.label
        return self.text[self._end_of(final) if final and final.width else self._line_end(first) : last]

    def _contents(self, region: Region) -> str:
        first = self.view.span(region.op)[0] + region.start + 1
        starts, parts = dict(self._starts(region, self._line_end(first), self._shown)), list[str]()
        for block in region.blocks:
            if block.label in starts and block.label:
                parts.append(self._piece(block.label, starts[block.label]))
            if block is region.blocks[0]:
                parts += self._stand_ins(region, self._indent_in(block))
            parts += [self._piece(op, starts[op]) for op in block.ops if op in starts]
            if block in self.plan.returns:
                parts.append(f"\n{self._indent_in(block)}{self.plan.returns[block]}")
        return self._joined(*filter(None, parts))

    def _joined(self, *pieces: str) -> str:
        """A piece from the middle of a line must not land in the comment of another."""
        parts = list(pieces)
        for index in range(1, len(parts)):
            if not parts[index].startswith("\n") and "//" in parts[index - 1].rpartition("\n")[2]:
                parts[index] = f"\n{parts[index]}"
        return "".join(parts)

    def _indent_in(self, block: Block) -> str:
        return self._indent(block.ops[0]) if block.ops else ""

    def _stand_ins(self, region: Region, indent: str) -> list[str]:
        values = self.plan.stand_ins.get(region, ())
        return [f'\n{indent}{name} = "builtin.unrealized_conversion_cast"() : () -> ({type})' for name, type in values]

    def _renames(self, op: Op, start: int) -> list[TextEdit]:
        plan, found = self.plan, []
        for slot, name in enumerate(result_names(op)):
            if new := plan.new_names.get((op, name)):
                first = start + op.place(op.form.spots[slot])
                found.append(TextEdit(first, first + len(name), new))
        for slot, value in self.program.mentions(op):
            if value in plan.substitutes or value in plan.cut.replaced or (value.holder, value.name) in plan.new_names:
                first = start + op.place(op.form.spots[slot])
                number = _NUMBER.match(self.text, first + len(op.names[slot]))
                assert number is not None
                found.append(TextEdit(first, number.end(), plan.name_of(value)))
        return found
