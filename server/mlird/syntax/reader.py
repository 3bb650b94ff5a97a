"""Reads an op whose syntax is unknown or broken, well enough to find its end, its names and its regions."""

from __future__ import annotations

import re
from enum import Enum

from mlird.ir.form import MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Region
from mlird.skeleton.patterns import (
    BARE_ID,
    DOTTED_ID,
    GENERIC_NAME,
    RESULTS,
    STATEMENT_START,
    SUFFIX_ID,
    VISIBILITIES,
)
from mlird.skeleton.statements import BARE_OPS, is_lone_op, opens_body
from mlird.syntax.endings import at_body_without_brace, is_stray_brace
from mlird.syntax.guesses import Sign, guess_results, tried
from mlird.syntax.op_parser import OpParser, declare
from mlird.syntax.scanner import CLOSERS, ParseError, TooDeep, Unsupported
from mlird.text.limits import MAX_NESTING
from mlird.text.regex import regex

_TOKEN = regex(rf"%{SUFFIX_ID}(?:#[0-9]{{1,18}}+)?|[#!^]{SUFFIX_ID}|{BARE_ID}|[0-9][\w.]*+|->|[<>=]=|.", re.DOTALL)
_PLAIN_ANGLES = regex(r'<[^<>(){}%@#!^"/\n=]*+>')
_SLASHES_AHEAD = regex(r"<[^>/%\n]{0,500}+//[^>\n]*+>")
_NEXT_OP_ON_LINE = regex(rf"{RESULTS}(?:{GENERIC_NAME}|{DOTTED_ID})")
_CALL_OR_MODULE = regex(r"(?:call|module)[ \t]++[@{]")
_CLAUSE = regex(rf"{BARE_ID}[ \t]*+[{{(<=]")
_DECLARES_SYMBOL = regex(rf"{BARE_ID}(?:[ \t]++{BARE_ID})?[ \t]++@")
_BEFORE_MORE = frozenset({",", ":", "=", "->", "to"})
_BEFORE_USE = frozenset({"to", "step"})


class _Role(Enum):
    USE = "use"
    BINDING = "binding"
    EITHER = "either"


def opens_region(registry: Registry, text: str, position: int) -> bool:
    """Whether the `{` at a position opens a region rather than a dictionary, to judge by its first words."""
    found = opens_body(text, position)
    if isinstance(found, bool):
        return found
    definition = registry.op(found)
    return "Terminator" in definition.traits if definition else is_lone_op(text, position, found)


def read_unknown(p: OpParser) -> list[Region]:
    """Reads on from the op's name, fills in `p.form` with guesses, and gives the regions."""
    return _Reader(p).read()


class _Reader:
    def __init__(self, p: OpParser) -> None:
        self.p = p
        self.form = p.form
        self.brackets: list[int] = []
        self.previous = self.before_previous = ""
        self.regions: list[Region] = []
        self.mentions: list[tuple[int, _Role, int]] = []
        """Each name's slot, what it may be, and where a type follows it."""
        self.mentions_before_region = 0
        self.bound: set[int] = set()
        """Slots that may declare a name."""
        self.signs: list[Sign] = []
        self.after_arrow = False
        self.may_name_symbol = True
        self.is_declaration = False
        """Its symbol has a visibility or it binds a name, so even with no body any name may be a parameter."""
        self.lost = False
        """It has passed what looks like an op, so none of its names proves anything."""

    def read(self) -> list[Region]:
        p = self.p
        while match := _TOKEN.match(p.text, p.pos):
            token = match[0]
            may_end = token[0] in "%}" or (p.pos > p.end and p.on_new_line())
            if may_end and self._ends_before(token):
                break
            self._token(token, match.end())
            self.before_previous, self.previous = self.previous, token if token != "<" else p.text[p.end - 1]
        self._report_open_bracket()
        if self.form.broken and not self.regions and at_body_without_brace(p):
            self._region(braced=False)
        self._settle_names()
        if self.form.result_counts:
            self.form.result_types = guess_results(p, self.signs)
        return self.regions

    def _ends_before(self, token: str) -> bool:
        p = self.p
        column = p.column()
        if token == "}":
            if not any(p.text[opener] == "{" for opener in self.brackets):
                if not self.form.broken:
                    return True
                return not (p.balance() < 0 if column < 0 else is_stray_brace(p, p.setting.indent, p.blocks.balance))
            # The brace is the region's if one of the op's own is missing.
            return self.form.broken and 0 <= column <= p.setting.indent and p.balance() > 0
        if column < 0:
            midline = token[0] == "%" and self.previous not in (",", "") and not self.form.broken
            return midline and _NEXT_OP_ON_LINE.match(p.text, p.pos) is not None and not self._is_nested()
        if not self._starts_statement(token, column):
            return False
        if not self._is_nested() or column <= p.indent or (self.form.broken and token[0] in "%^"):
            return True
        self.lost = self.lost or token[0] == "%"
        return False

    def _is_nested(self) -> bool:
        return any(self.p.text[opener] != "<" for opener in self.brackets)

    def _starts_statement(self, token: str, column: int) -> bool:
        p = self.p
        if p.at_label() if token[0] == "^" else STATEMENT_START.match(p.text, p.pos):
            return True
        if column > p.indent:
            return not self.brackets and _CALL_OR_MODULE.match(p.text, p.pos) is not None
        if token[0] in "%^":
            return self.form.broken and self.previous not in ",([=" and token[0] == "%"
        if not token[0].isalpha() or self.brackets:
            return self.form.broken and token in BARE_OPS
        if token in BARE_OPS or (p.setting.dialect and p.registry.op(f"{p.setting.dialect}.{token}")):
            return True
        if p.setting.dialect is None and "." not in self.form.name and self.previous not in _BEFORE_MORE:
            return _CLAUSE.match(p.text, p.pos) is None  # Ops here go without a prefix.
        return _DECLARES_SYMBOL.match(p.text, p.pos) is not None and self.previous == "}"

    def _token(self, token: str, end: int) -> None:
        p, first = self.p, token[0]
        start = p.pos
        if first == "%" and len(token) > 1:
            self._mention(token, end)
        elif first == "{" and self._at_region():
            self._region(braced=True)
        elif first == "<" and (plain := _PLAIN_ANGLES.match(p.text, start)):
            p.advance(plain.end())
        elif first == "<" and start == p.end and _SLASHES_AHEAD.match(p.text, start):
            self._body_with_slashes(end)
        elif first in '@"' or token == "loc":
            self._known_part(token, end)
        else:
            self._note(token, start, end)
            p.advance(end)

    def _body_with_slashes(self, end: int) -> None:
        """In the `<...>` of a type or an attribute, they may start no comment."""
        p = self.p
        start, marks = p.pos, len(p.marks)
        try:
            p.balanced()
        except ParseError:
            del p.marks[marks:]
            self._note("<", start, end)
            p.advance(end)

    def _at_region(self) -> bool:
        p = self.p
        if p.pos - p.origin in p.regions_read:
            return True
        return self.previous not in ("attributes", "<") and opens_region(p.registry, p.text, p.pos)

    def _note(self, token: str, start: int, end: int) -> None:
        p, first, brackets = self.p, token[0], self.brackets
        if token in CLOSERS:
            # A `<` with a blank after it is a comparison.
            if token != "<" or start == p.end or not p.text[end : end + 1].isspace():
                brackets.append(start)
                if len(brackets) > MAX_NESTING:
                    raise TooDeep(start)
            self.may_name_symbol = self.may_name_symbol and token == "<"
        elif token in ")]}":
            self._close(token)
        elif first == ">":
            if brackets and p.text[brackets[-1]] == "<" and (token == ">" or start == p.end):
                brackets.pop()
        elif first == "^" and len(token) > 1:
            self.form.successors = [*self.form.successors, p.slot(token, start)]
        elif first in "#!" and len(token) > 1:
            if "." in token:
                p.mark(MarkKind.DIALECT_NAME, start, end, token)
            elif not p.text.startswith("<", end):
                p.mark(MarkKind.ALIAS, start, end, token)
        elif not brackets and token in (":", "->", "=", "to", "into"):
            self.after_arrow = token == "->" or (self.after_arrow and token != ":")
            is_double = token == "=" and p.text.startswith(">", end)
            self.signs.append(Sign("=>" if is_double else token.removeprefix("in"), end + is_double))

    def _close(self, closer: str) -> None:
        text, brackets = self.p.text, self.brackets
        for index in reversed(range(len(brackets))):
            if CLOSERS[text[brackets[index]]] == closer:
                del brackets[index:]
                return
        # Intervals such as `[0, 1)` close with the other kind.
        if brackets and text[brackets[-1]] in "([":
            brackets.pop()

    def _known_part(self, token: str, end: int) -> None:
        """Symbols, strings and locations, which are the same in every dialect."""
        p = self.p
        start, marks, depth = p.pos, len(p.marks), p.depth
        try:
            if token == '"':
                p.skip_string()
            elif token == "loc":
                location = p.optional_location()
                self.form.location = self.form.location if self.brackets else location
            elif len(p.symbol_ref().path) == 1 and self.may_name_symbol and not self.brackets:
                self.form.symbol, self.may_name_symbol = p.marks[-1], False
                self.is_declaration = self.previous in VISIBILITIES
        except (ParseError, Unsupported) as error:
            del p.marks[marks:]
            p.depth = depth
            if token == '"' and isinstance(error, ParseError):
                self._fault(start, error.end, error.message)
            p.advance(end)  # A quote may be a stray one, so the rest of the line is still worth reading.

    def _mention(self, token: str, end: int) -> None:
        p = self.p
        name, _, number = token.partition("#")
        slot = p.slot(name, p.pos)
        p.advance(end)
        self.may_name_symbol = False
        if not self.brackets or not p.at(":"):
            self.signs.append(Sign("(" if self.brackets else "%", end))
        if number:
            self.form.numbers = self.form.numbers or {}
            self.form.numbers[slot] = int(number)
        typed = p.pos + 1 if p.at(":") and self.brackets else 0
        if number or self.previous in _BEFORE_USE or (self.previous == "=" and self.before_previous[:1] == "%"):
            role = _Role.USE
        elif (p.at("=") and not p.at("==")) or (self._heads_symbol() and (typed or p.at('"'))):
            role = _Role.BINDING
            self.is_declaration = self.is_declaration or (bool(self.brackets) and p.at("="))
        else:
            role = _Role.EITHER
            # Some dialects tie a result to a name, which they never look up.
            if self.previous == "->" or (self.after_arrow and (self._heads_symbol() or p.at("as"))):
                self.bound.add(slot)
        self.mentions.append((slot, role, typed))

    def _heads_symbol(self) -> bool:
        """Whether it looks like a function, whose `(%name: type)` declares."""
        return self.form.symbol is not None and not self.form.result_counts

    def _region(self, braced: bool) -> None:
        p = self.p
        sniffed = p.pos - p.origin not in p.regions_read
        region = p.blocks.read_region(p, braced)
        region.sniffed = region.sniffed or sniffed
        self.regions.append(region)
        self.signs.append(Sign("}", p.end))
        self.after_arrow = self.may_name_symbol = False
        older, self.mentions_before_region = self.mentions_before_region, len(self.mentions)
        if region.blocks and region.blocks[0].label:
            return
        arguments, names = [], self.form.names
        # Each region may declare a name anew, which hides what an earlier one declared.
        anew = {names[slot] for slot, role, typed in self.mentions[older:] if typed or role is _Role.BINDING}
        for index, (slot, role, typed) in enumerate(self.mentions):
            if role is not _Role.USE and (index >= older or names[slot] not in anew):
                argument = Argument(names[slot], slot, tried(p, p.type, typed) if typed else None)
                argument.certain, argument.tentative = False, role is _Role.EITHER
                arguments.append(argument)
                self.bound.add(slot)
        declare(region, arguments)

    def _fault(self, start: int, end: int, message: str) -> None:
        if not self.form.broken:
            self.p.report(start, end, "syntax", message)
            self.form.broken = True

    def _report_open_bracket(self) -> None:
        text = self.p.text
        opener = next((each for each in reversed(self.brackets) if text[each] != "<"), None)
        if opener is None or not all(region.closed for region in self.regions):
            return
        # A flat layout hides the end of a region that we took for a dictionary.
        if text[opener] != "{" or self.p.balance() > 0:
            self._fault(opener, opener + 1, f"this '{text[opener]}' has no '{CLOSERS[text[opener]]}'")
        self.form.shareable = False

    def _settle_names(self) -> None:
        form, definition = self.form, self.form.definition
        if form.broken:
            may_declare = definition is None or bool(definition.regions)
        else:
            may_declare = self.is_declaration or (definition is not None and not definition.operands)
        operands, loose = list[int](), list[int]()
        for slot, role, _ in self.mentions:
            undecided = role is _Role.BINDING or (role is _Role.EITHER and (may_declare or slot in self.bound))
            (loose if undecided or self.lost else operands).append(slot)
        form.operands, form.loose, form.operand_types = operands, loose, [None] * len(operands)
