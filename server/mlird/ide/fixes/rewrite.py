"""Changes the operands and attributes of an op that is written `name operands {attributes} : (types) -> types`."""

from __future__ import annotations

from itertools import count

from mlird.cutting.brackets import Bracketed, bracketed
from mlird.ir.form import Unknown
from mlird.ir.tree import Block, Op
from mlird.skeleton.code import without_comments, without_strings
from mlird.skeleton.patterns import BARE_ID, VALUE_NAME
from mlird.text.buffer import Buffer
from mlird.text.edits import TextEdit
from mlird.text.lines import new_line_at
from mlird.text.regex import regex

_KEY = regex(rf'"?({BARE_ID})"?')
_BEFORE_TYPES = regex(r"\{|:\s*+\(")


class NewValues:
    """Those that rewrites define. Ops must be rewritten in the order of the text, since a block defines each once."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._taken: set[str] | None = None
        self._numbers: dict[str, count[int]] = {}
        self.defined: dict[tuple[Block | None, str], str] = {}

    def fresh(self, stem: str) -> str:
        if self._taken is None:
            self._taken = set(VALUE_NAME.findall(self._buffer.text))
        names = (f"%{stem}_{each}" if each else f"%{stem}" for each in self._numbers.setdefault(stem, count()))
        return next(each for each in names if each not in self._taken)


class Rewrite:
    """Its methods raise `Unknown` where the change is not certain."""

    def __init__(self, buffer: Buffer, op: Op, values: NewValues) -> None:
        self.op, self.form = op, op.form
        self._buffer, self._values, self._base = buffer, values, op.offset
        self.text = buffer.slice(self._base, self._base + op.width)
        self._definitions: dict[str, str] = {}
        self._operands: list[tuple[str, str]] = []
        self._kept = len(op.form.operands)
        self._removed: set[str] = set()
        self._added: list[str] = []
        self._edits: list[TextEdit] = []

    def define(self, stem: str, definition: str) -> str:
        """The name of a value that stands above the op."""
        known = self._values.defined.get((self.op.block, definition)) or self._definitions.get(definition)
        return known or self._definitions.setdefault(definition, self._values.fresh(stem))

    def add_operand(self, name: str, type: str) -> None:
        self._operands.append((name, type))

    def keep_operands(self, number: int) -> None:
        self._kept = number

    def add_attribute(self, name: str, value: str) -> None:
        self._added.append(f"{name} = {value}")

    def remove_attributes(self, *names: str) -> None:
        self._removed.update(names)

    def rename_attribute(self, old: str, new: str) -> None:
        keys = (_KEY.match(self.text, start) for each in self._lists()[0] for start, _ in each.items)
        self._edits += [TextEdit(*key.span(1), new) for key in keys if key and key[1] == old]

    def replace(self, start: int, end: int, text: str) -> None:
        """The offsets count from the op's start."""
        replaced = self.text[start:end]
        if without_comments(replaced) != replaced:
            raise Unknown
        self._edits.append(TextEdit(start, end, text))

    def edits(self) -> list[TextEdit]:
        """In the order of the text, with offsets in the file."""
        if self._operands or self._kept < len(self.form.operands):
            self._change_operands()
        if self._removed or self._added:
            self._change_attributes()
        line_break, base = new_line_at(self._buffer, self._base), self._base
        lines = "".join(f"{name} = {definition}{line_break}" for definition, name in self._definitions.items())
        self._values.defined.update({(self.op.block, each): name for each, name in self._definitions.items()})
        edits = [*[TextEdit(0, 0, lines)] * bool(lines), *sorted(self._edits, key=lambda each: (each.start, each.end))]
        return [TextEdit(base + each.start, base + each.end, each.text) for each in edits]

    def _lists(self) -> tuple[list[Bracketed], int, Bracketed]:
        """The dictionaries, the place of the colon, and the types of the operands."""
        code, position, dictionaries = without_strings(without_comments(self.text)), 0, list[Bracketed]()
        while (token := _BEFORE_TYPES.search(code, position)) and (
            found := bracketed(code, token.end() - 1, len(code))
        ):
            if token[0] != "{":
                return dictionaries, token.start(), found
            dictionaries.append(found)
            position = found.end
        raise Unknown

    def _change_operands(self) -> None:
        places, types = self.op.places(), self._lists()[2].items
        numbers = self.form.numbers or {}
        ends = [
            places[slot] + len(self.op.names[slot]) + len(f"#{numbers[slot]}" if slot in numbers else "")
            for slot in self.form.operands
        ]
        self.replace(ends[self._kept - 1], ends[-1], "".join(f", {name}" for name, _ in self._operands))
        self.replace(types[self._kept - 1][1], types[-1][1], "".join(f", {type}" for _, type in self._operands))

    def _change_attributes(self) -> None:
        text, (dictionaries, colon, _), added = self.text, self._lists(), self._added
        if added and not dictionaries:
            end = len(without_comments(text)[:colon].rstrip())
            self.replace(end, end, f" {{{', '.join(added)}}}")
        for start, end, items in dictionaries:
            entries = [text[low:high] for low, high in items]
            kept = [each for each in entries if not ((key := _KEY.match(each)) and key[1] in self._removed)] + added
            added = []
            if not kept and entries:
                is_properties = text[start - 1] == "<"
                self.replace(len(text[: start - is_properties].rstrip()), end + is_properties, "")
            elif kept != entries:
                separator = text[items[0][1] : items[1][0]] if len(items) > 1 else ", "
                low, high = (items[0][0], items[-1][1]) if items else (start + 1, end - 1)
                self.replace(low, high, separator.join(kept))
