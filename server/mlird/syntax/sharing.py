"""Makes ops and labels from the models of their lines, and models from the statements that had to be parsed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from mlird.ir.form import Form, Kind, MarkKind
from mlird.ir.tree import Argument, Block, Op, Region, start_of
from mlird.skeleton.lines import Lead, Line, Lines
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.models import Library, Model, Table, region_kind
from mlird.syntax.scanner import ParseError, Scanner, Unsupported
from mlird.syntax.shared import Shared

_REGION_KINDS: Final = 3


class Sharing:
    """It moves the scanner past what it makes."""

    def __init__(self, scanner: Scanner, source: Shared, library: Library) -> None:
        self.scanner = scanner
        self.source = source
        self.library = library
        self.lines = Lines(scanner.text, library.templates)

    def line_here(self) -> int:
        """The index of the line whose code starts where the scanner stands; else -1."""
        lines, position = self.lines, self.scanner.pos
        index = lines.index_at(position)
        return index if lines.code_start(index) == position else -1

    def model_of(self, table: Table, index: int) -> Model | None:
        """For a line that ends its statement, only if the next line shows that it does."""
        lines = self.lines
        line = lines.lines[index]
        if not (line.template.ends_with_brace or lines.lines[lines.next_code(index)].ends_statement):
            return None
        model = table.get(line)
        if model is None:
            model = table.get(line.template)
            if model is not None and model.location != line.location:
                model = self._relocated(model, index)
            if model is None:
                return None
            self.library.add(table, line, model)
        return model if model.holds_under(self.source.aliases) else None

    def take_run(self, table: Table, index: int, block: Block, origin: int, limit: int, found: list[Op]) -> None:
        """Makes the one-line ops that follow each other at one indentation. The first is known to have a model."""
        cut, stamp = self.lines, self.source.aliases.stamp
        lines, starts, names, first_names = cut.lines, cut.starts, cut.names, cut.first_names
        line, last = lines[index], index
        indent = line.indent
        while line.indent == indent:
            model, start = table.get(line), starts[index] + indent
            if model is None or model.following is not None or start >= limit:
                break
            if model.scope is not stamp and not model.holds_under(self.source.aliases):
                break
            following = index + 1
            after = lines[following]
            while after.is_blank:
                following += 1
                after = lines[following]
            if not after.ends_statement:
                break
            if line.names == line.template.holes:
                own, end = names[first_names[index] : first_names[index + 1]], starts[index + 1] - line.rest
            else:
                own, end = cut.names_of(index), cut.code_end(index)
            if model.bodies:
                found.append(model.op_with(own, [], start - origin, end - start, block))
            else:
                found.append(Op(model.form, own, start - origin, end - start, block))
            last, index, line = index, following, after
        self.scanner.end, self.scanner.pos = cut.code_end(last), cut.code_start(index)

    def pass_line(self, index: int) -> None:
        """Of one that `model_of` has found to end its statement."""
        lines = self.lines
        self.scanner.end, self.scanner.pos = lines.code_end(index), lines.code_start(lines.next_code(index))

    def take_label(self, block: Block) -> Op | None:
        index, start = self.line_here(), self.scanner.pos
        model = None if index < 0 else self.model_of(self.library.labels, index)
        if model is None:
            return None
        names = self.lines.names_of(index)
        self.pass_line(index)
        label = Op(model.form, names, start, self.scanner.end - start, block)
        for each in model.arguments[0]:
            argument = each.named(names[each.slot])
            argument.block, argument.holder = block, label
            block.arguments.append(argument)
        return label

    def learn_label(self, label: Op, arguments: Sequence[Argument]) -> None:
        lines = self.lines
        index = lines.index_at(label.start)
        line = lines.lines[index]
        fills_line = lines.code_start(index) == label.start and lines.code_end(index) == label.start + label.width
        if fills_line and line.template.lead is Lead.LABEL and _is_model(label.form, lines.names_of(index)):
            model = Model(label.form, line)
            model.arguments = [_copies(arguments)]
            model.note_aliases(self.source.aliases)
            self.library.add(self.library.labels, line, model)

    def learn(self, table: Table, op: Op, head: Line, names: list[str], head_end: int) -> None:
        """From an op whose first line is given, if each other line of its own text starts by closing a region."""
        form, line, end = op.form, head, head_end
        bodies = sorted([region for region in op.regions if region.width], key=start_of) if op.regions else []
        # Which names an unknown op declares in a later region depends on which of them repeat.
        if form.kind is not Kind.OP or (len(bodies) > 1 and not form.certain):
            return
        path = [head]
        for body in bodies:
            closer = op.start + body.start + body.width - 1
            if not (body.closed and op.start + body.start == end - 1):
                return
            index = self.lines.index_at(closer)
            if self.lines.code_start(index) != closer:
                return
            line, end = self.lines.lines[index], self.lines.code_end(index)
            names = names + self.lines.names_of(index)
            path.append(line)
        if end != op.start + op.width or not _is_model(form, names) or line.template.ends_with_brace:
            return
        if line.location and form.location != line.location[len("loc(") : -1]:
            return
        for opener, body in zip(path, bodies, strict=False):
            table = self._after(table, opener, form)[region_kind(body)]
        model = Model(form, line)
        model.location_spot = op.width - len(line.location)
        if op.regions:
            model.bodies = [bodies.index(region) if region.width else region.setting for region in op.regions]
            model.arguments = [_copies(_declared(region)) for region in op.regions]
        model.note_aliases(self.source.aliases)
        self.library.add(table, line, model)

    def _after(self, table: Table, opener: Line, form: Form) -> list[Table]:
        model = table.get(opener.template)
        if model is None:
            model = Model(form, opener)
            model.following = [{} for _ in range(_REGION_KINDS)]
            self.library.add(table, opener, model)
        assert model.following is not None
        return model.following

    def _relocated(self, model: Model, index: int) -> Model | None:
        """The model of a line that differs from the given one's only in its location."""
        line = self.lines.lines[index]
        end = self.lines.code_end(index)
        p = DialectParser(self.scanner.text, self.source, self.scanner)
        p.pos = p.end = end - len(line.location)
        p.origin = p.pos - model.location_spot
        try:
            location = p.optional_location()
        except (ParseError, Unsupported):
            return None
        if p.end != end or not model.holds_under(self.source.aliases):
            return None
        marks = [mark for mark in model.form.marks if mark.start < model.location_spot]
        for mark in p.marks:
            if mark.kind is MarkKind.FAULT:
                return None
            marks.append(mark)
        other = Model(model.form.at_location(location, marks), line)
        other.location_spot, other.bodies, other.arguments = model.location_spot, model.bodies, model.arguments
        other.note_aliases(self.source.aliases)
        return other


def _is_model(form: Form, names: list[str]) -> bool:
    if not form.shareable or form.broken or form.names != names:
        return False
    # Its suggestion is chosen among all the aliases above it.
    return not any(mark.kind is MarkKind.FAULT and mark.value.code == "undefined-alias" for mark in form.marks)


def _declared(region: Region) -> Sequence[Argument]:
    return region.blocks[0].arguments if region.blocks and region.blocks[0].label is None else ()


def _copies(arguments: Sequence[Argument]) -> list[Argument]:
    return [each.named(each.name) for each in arguments]
