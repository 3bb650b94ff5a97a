"""One statement at a time: an op, a block label, an alias definition or the metadata section.

Reading never fails. After a syntax error the op is read again as one with no definition, which keeps its names.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from mlird.ir import types
from mlird.ir.attributes import Attribute, DictionaryAttr, LocationAttr, UnknownAttr
from mlird.ir.definitions import OpDef
from mlird.ir.failures import own_failure
from mlird.ir.form import Finding, Form, Kind, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Alias, Argument, Block, Op, Region, Setting
from mlird.syntax.aliases import MAX_WEIGHT, AliasScope
from mlird.syntax.assemble import assemble, bound_generic
from mlird.syntax.hooks import OpSyntax
from mlird.syntax.metadata import read_metadata
from mlird.syntax.op_format import NeedsCpp, syntax_of
from mlird.syntax.op_parser import OpParser
from mlird.syntax.patterns import BARE_ID, BLANK, LABEL_START, STATEMENT_START, SUFFIX_ID, VALUE_NAME
from mlird.syntax.pretty_locations import optional_pretty_location
from mlird.syntax.reader import read_unknown
from mlird.syntax.scanner import ParseError, TooDeep, Unsupported, shown
from mlird.syntax.versions import judge_missing_op, judge_unknown_clause
from mlird.text.diagnostics import Severity
from mlird.text.plurals import counted

_T = TypeVar("_T")

_COMMON_HEAD = re.compile(rf"(?:(%{SUFFIX_ID}) = )?({BARE_ID}){BLANK}")
_RESULT = re.compile(rf"(%{SUFFIX_ID})(?:[ \t]*+:[ \t]*+([0-9]{{1,18}}+))?")
_MORE_RESULTS = re.compile(rf"(?:%{SUFFIX_ID}|[ \t,:0-9])++=")
_NAME = re.compile(BARE_ID)
_ALIAS_DEFINITION = re.compile(rf"[#!]{SUFFIX_ID}")
_LOCATION_NAME = re.compile(r"#loc[0-9]*+")
_REST_OF_LABEL = re.compile(rf"[^\n]*+(?:\n[ \t]*+%{SUFFIX_ID}[ \t]*+:[ \t]*+[^\d\s][^\n]*+)*+")
_METADATA_END = re.compile(r"#-\}|\Z")
_MAY_START_STATEMENT = re.compile(r'[%^"}A-Za-z_#!]|\{-#|\Z')


class StatementParser(OpParser):
    def __init__(self, text: str, registry: Registry, aliases: AliasScope) -> None:
        super().__init__(text, registry, aliases)
        self.setting = Setting("builtin", -1, False, 0)
        """Of the region being read."""
        self.indent = 0
        """Of the op being read."""
        self.regions_read: dict[int, tuple[Region, int]] = {}
        """The op's regions by where they start, with where they end, so that a second attempt need not read them."""
        self.lookaheads: list[tuple[int, int]] = []
        self._syntaxes: dict[str, tuple[OpDef, OpSyntax]] = {}
        self._missing_ops: dict[tuple[str, str, bool], Finding | None] = {}

    def balance(self) -> int:
        """Opening less closing braces in the unit. Only if that is not 0 may indentation overrule a brace."""
        raise NotImplementedError

    def read_body_without_brace(self, arguments: Sequence[Argument]) -> Region:
        raise NotImplementedError

    def column(self) -> int:
        """Of the next token, if it is the first on its line; else -1."""
        newline = self.text.rfind("\n", self.end, self.pos)
        return -1 if newline < 0 else self.pos - newline - 1

    def is_stray_brace(self) -> bool:
        """Whether the `}` that is next is one too many, rather than the end of the region."""
        owner, column = self.setting.indent, self.column()
        if column < 0:
            state = self.pos, self.end
            self.advance(self.pos + 1)
            column = self.column() + self.at("}") if self.at("}") or self.at_statement() else -1
            self.pos, self.end = state
        return owner < 0 or (column > owner and self.balance() < 0)

    def at_body_without_brace(self) -> bool:
        starts_body = self.column() > self.indent or (self.at("^") and self.column() == self.indent)
        return starts_body and self.at_statement() and self.balance() < 0

    def declare(self, region: Region, arguments: Sequence[Argument]) -> None:
        """Gives the region's entry block the arguments that the op's own text declares."""
        if arguments and (not region.blocks or region.blocks[0].label):
            region.blocks.insert(0, Block(region))
        if region.blocks and not region.blocks[0].label:
            region.blocks[0].arguments = list(arguments)
            for argument in arguments:
                argument.block = region.blocks[0]

    def statement(self, regions_read: dict[int, tuple[Region, int]] | None = None) -> Op:
        """Reads at least one character. The caller places the op in its block."""
        self._begin(Kind.OP)
        if regions_read:
            self.regions_read = regions_read
        first = self.text[self.pos]
        if first in "#!" and self.setting.indent < 0 and _ALIAS_DEFINITION.match(self.text, self.pos):
            return self._alias_definition()
        if first == "{" and self.setting.indent < 0 and self.text.startswith("{-#", self.pos):
            return self._metadata()
        try:
            written = self._head()
        except ParseError as error:
            self._record(error)
            return self._finish(self._read_on_after_broken_head())
        return self._finish(self._body(written))

    def label(self, block: Block) -> Op:
        """`^name(%argument : type, ...):`"""
        self._begin(Kind.LABEL)
        form, start, depth = self.form, self.pos, self.depth
        try:
            mark = self.block_name()
            form.name, form.name_end = mark.value, mark.end
            self.marks.clear()
            block.arguments = self.bracketed("(", self.typed_argument) if self.at("(") else []
            self.expect(":")
            form.certain = True
        except ParseError as error:
            self._record(error)
            self.depth, form.names, form.spots = depth, [], []
            end = _REST_OF_LABEL.match(self.text, start).end()  # type: ignore[union-attr]
            for match in VALUE_NAME.finditer(self.text, start, end):
                block.arguments.append(Argument(match[0], self.slot(match[0], match.start())))
                block.arguments[-1].certain = False
            self.advance(start + len(self.text[start:end].rstrip()))
        label = self._finish(())
        for argument in block.arguments:
            argument.block, argument.holder = block, label
        return label

    def stray_brace(self) -> Op:
        self._begin(Kind.JUNK)
        self.report(self.pos, self.pos + 1, "syntax", "this '}' closes nothing")
        self.form.broken = True
        self.advance(self.pos + 1)
        return self._finish(())

    def _begin(self, kind: Kind) -> None:
        self.form = form = Form(kind)
        self.attributes = form.attributes
        self.origin = self.pos
        self.marks, self.uses, self.typed, self.regions, self.successors, self.regions_read = [], {}, {}, {}, {}, {}

    def _finish(self, regions: Sequence[Region]) -> Op:
        form = self.form
        if self.marks:
            form.marks = self.marks
        op = Op(form, form.names, self.origin, self.end - self.origin, None)
        if regions:
            self.attach(op, regions)
        return op

    def attach(self, op: Op, regions: Sequence[Region]) -> None:
        op.regions = regions
        for region in regions:
            region.op = op
            if region.blocks and not region.blocks[0].label:
                for argument in region.blocks[0].arguments:
                    argument.holder = op

    def _record(self, error: ParseError) -> None:
        # What follows a region that was never closed is bound to look wrong.
        if not self.form.broken and all(region.closed for region, _ in self.regions_read.values()):
            self.report(error.start, error.end, error.code, error.message)
        self.form.broken = True
        self.lookaheads.append((self.origin, max(self.pos, error.end)))

    def _head(self) -> str:
        """`%a, %b:2 = name`; gives the name as written."""
        form, origin = self.form, self.origin
        if match := _COMMON_HEAD.match(self.text, origin):
            if match[1]:
                form.names.append(match[1])
                form.spots.append(0)
                form.result_counts = (1,)
            self.end, self.pos = match.end(2), match.end()
            form.name_start, form.name_end = match.start(2) - origin, self.end - origin
            return match[2]
        if self.at("%"):
            self.separated(self._result)
            self.expect("=")
        return self._name()

    def _result(self) -> None:
        match = self.take(_RESULT)
        if match is None:
            self.expected("a name for a result")
        self.slot(match[1], match.start())
        self.form.result_counts = (*self.form.result_counts, max(int(match[2] or 1), 1))
        if match[2] and not int(match[2]):
            self.fail("a name must stand for at least one result", match.start())

    def _name(self) -> str:
        form, start = self.form, self.pos
        if self.at('"'):
            written, form.generic = self.string(), True
            if not written:
                self.fail("the name of an op can't be empty", start)
        elif match := self.take(_NAME):
            written = match[0]
        elif (
            start == self.origin
            and _ALIAS_DEFINITION.match(self.text, start)
            and STATEMENT_START.match(self.text, start)
        ):
            self.fail("an alias can be defined only at the top level, outside every op")
        elif start == self.origin:
            self.fail(f"expected an op, but found {shown(self.text[slice(*self.token_span())])}")
        else:
            self.expected("the name of an op")
        form.name_start, form.name_end = start - self.origin, self.end - self.origin
        return written

    def _read_on_after_broken_head(self) -> list[Region]:
        """Takes the names before the first word as results, and that word as the op's name."""
        form = self.form
        while not self.on_new_line() and self.pos > self.origin:
            if self.at("%") and self.text[self.end - 1] == "=" and not _MORE_RESULTS.match(self.text, self.pos):
                break
            if match := self.take(_RESULT):
                self.slot(match[1], match.start())
                form.result_counts = (*form.result_counts, max(int(match[2] or 1), 1))
            elif self.peek() in (",", "=", ":", "#") or self.peek().isdigit():
                self.advance(self.pos + 1)
            else:
                if _NAME.match(self.text, self.pos):
                    self._identify(self._name())
                break
        if self.pos == self.origin and self.peek() not in "({[":
            self.advance(self.pos + 1)
        form.kind = Kind.OP if form.names else Kind.JUNK
        start, regions = self.pos, read_unknown(self)
        if self.pos == start == self.origin:
            self.advance(start + 1)
        return regions

    def _identify(self, written: str) -> None:
        form, dialect = self.form, self.setting.dialect
        if "." in written or form.generic or dialect == "":
            form.name = written
        elif dialect is not None or written == "module":
            form.name = f"{dialect or 'builtin'}.{written}"
        else:
            form.name = written
        form.definition = self.registry.op(form.name)

    def _body(self, written: str) -> Sequence[Region]:
        form = self.form
        definition: OpDef | None
        read: OpSyntax | None
        known = self._syntaxes.get(written)
        if known is not None and not form.generic:
            form.name, form.definition = written, known[0]
            definition, read = known
        else:
            self._identify(written)
            definition = form.definition
            read = None if form.generic or definition is None else syntax_of(definition)
            if definition is not None and read is not None and "." in written:
                self._syntaxes[written] = definition, read
        if definition is None:
            self._judge_name(written)
        elif read is None and not form.generic and definition.format is None and not definition.has_custom_syntax:
            self._refuse_custom_form()
        if read is None and not form.generic:
            return read_unknown(self)

        name_end, results, marks, depth = self.end, len(form.names), len(self.marks), self.depth
        error: ParseError | None = None
        failure: Finding | None = None
        whole = is_routine = False
        try:
            if read is None:
                regions = self._generic()
            else:
                read(self)
            if self.text.startswith("loc", self.pos) or not self.on_new_line():
                form.location = self.optional_location()
            whole = True
            self._expect_end()
            if read is not None:
                regions = assemble(self)
            if form.result_counts and sum(form.result_counts) != len(form.result_types):
                self._report_result_count()
            form.certain = not form.broken
            return regions
        except ParseError as caught:
            error = caught
        except Unsupported as reason:
            # Such ops fill whole models. An attempt that stayed on the op's line depends on nothing else.
            is_routine = isinstance(reason, NeedsCpp) and self.text.find("\n", self.origin, self.pos) < 0
            if not is_routine:
                self.lookaheads.append((self.origin, self.pos))
        except (TooDeep, MemoryError, Interrupted):
            raise
        except Exception as fault:
            failure = own_failure(form, "read", fault)
            self.lookaheads.append((self.origin, self.pos))
        self._forget_attempt(results, marks)
        form.shareable = form.shareable and is_routine
        if error is not None and (finding := self._other_version(error, whole)):
            self.mark(MarkKind.FAULT, error.start, error.end, finding)
            self.lookaheads.append((self.origin, error.end))
        elif error is not None:
            self._record(error)
        elif failure is not None:
            self.mark(MarkKind.FAULT, self.origin + form.name_start, name_end, failure)
        self.depth = depth
        self.advance(name_end)
        return read_unknown(self)

    def _other_version(self, error: ParseError, whole: bool) -> Finding | None:
        definition = self.form.definition
        if definition is None or self.form.generic or error.start != self.pos or self.depth > self.setting.depth:
            return None
        finding = judge_unknown_clause(self.registry, definition, self.text, self.pos, whole and self.column() < 0)
        # A dictionary that has lost its `{` looks like a clause, too.
        return finding if finding and self.balance() >= 0 else None

    def _forget_attempt(self, results: int, marks: int) -> None:
        form = self.form
        del form.names[results:], form.spots[results:], self.marks[marks:]
        form.attributes.clear()
        form.numbers = form.symbol = form.properties = form.operand_bounds = form.result_bounds = None
        form.successors = form.repeats = form.result_types = ()

    def _judge_name(self, written: str) -> None:
        form = self.form
        if "." not in written and (form.generic or self.setting.dialect is None):
            return
        key = form.name, written, form.generic
        if key not in self._missing_ops:
            self._missing_ops[key] = judge_missing_op(self.registry, *key)
        if finding := self._missing_ops[key]:
            start = self.origin + form.name_start + form.generic
            self.mark(MarkKind.FAULT, start, self.end - form.generic, finding)
            form.broken = finding.severity is Severity.ERROR

    def _refuse_custom_form(self) -> None:
        name = self.form.name
        # Another version of the dialect may well have given the op a syntax.
        message = f"'{name}' has no custom syntax here, so it is not verified; its generic form is \"{name}\"(...)"
        self.report(self.origin + self.form.name_start, self.end, "generic-only", message, Severity.WARNING)

    def _generic(self) -> list[Region]:
        """`(operands) [successors] <properties> (regions) {attributes} : type`"""
        form = self.form
        form.operands = self.operands("(")
        if self.at("["):
            form.successors = self._one_or_more("[", self.block_name, "a block")
        if self.accept("<"):
            form.properties = DictionaryAttr(self.dictionary(self._note_entry)) if self.at("{") else self.attribute()
            if isinstance(form.properties, DictionaryAttr):
                self.attributes.update(form.properties.entries)
            self.expect(">")
        regions = self._one_or_more("(", self.read_region, "a region") if self.at("(") else []
        self.attr_dict()
        self.expect(":")
        start = self.pos
        signature = self.function_type()
        self.match_counts(len(form.operands), len(signature.inputs), start)
        form.operand_types, form.result_types = signature.inputs, signature.results
        if form.definition is not None:
            bound_generic(form, form.definition)
        return regions

    def _one_or_more(self, opener: str, item: Callable[[], _T], what: str) -> list[_T]:
        start, items = self.pos, self.bracketed(opener, item)
        if not items:
            self.report(start, self.end, "syntax", f"expected {what} in these brackets; leave them out for none")
        return items

    def _expect_end(self) -> None:
        """Blames this op, rather than a new one, for text after it that no statement starts with."""
        text, pos, column = self.text, self.pos, self.column()
        definition = self.form.definition
        if definition and definition.regions and not self.regions_read and self.at_body_without_brace():
            self.expected("'{'")
        if 0 <= column <= self.indent or not self.peek() or self.peek() == "}":
            return
        if STATEMENT_START.match(text, pos) or LABEL_START.match(text, pos):
            return
        word, dialect = self.peek_keyword(), self.setting.dialect
        if word and (self.registry.op(f"{dialect or 'builtin'}.{word}") or (column >= 0 and dialect is None)):
            return
        if column < 0 or word or not _MAY_START_STATEMENT.match(text, pos):
            self.fail(f"expected the end of '{self.form.name}', but found {shown(text[slice(*self.token_span())])}")

    def _report_result_count(self) -> None:
        form = self.form
        named, found = sum(form.result_counts), len(form.result_types)
        message = f"'{form.name}' has {counted(found, 'result')} here, but {named} "
        end = self.origin + form.spots[len(form.result_counts) - 1] + len(form.names[len(form.result_counts) - 1])
        self.report(self.origin, end, "result-count", f"{message}{'is' if named == 1 else 'are'} named")

    def _alias_definition(self) -> Op:
        """`#name = attribute` or `!name = type`"""
        form, start, depth = self.form, self.pos, self.depth
        name = self.take(_ALIAS_DEFINITION)[0]  # type: ignore[index]
        form.kind, form.name, form.name_end, name_end = Kind.ALIAS, name, len(name), self.end
        value: Attribute | types.Type | None = None
        self.alias_weight = 0
        try:
            if "." in name:
                self.fail("the name of an alias can't hold a dot, which marks a dialect's own names", start)
            self.expect("=")
            if _LOCATION_NAME.fullmatch(name) and not self.at("loc") and (pretty := optional_pretty_location(self)):
                value = LocationAttr(pretty)
            else:
                value = self.attribute() if name[0] == "#" else self.type()
            if self.column() < 0 and self.peek() and not STATEMENT_START.match(self.text, self.pos):
                self._expect_end()
        except (ParseError, Unsupported) as error:
            self.marks.clear()
            if isinstance(error, ParseError):
                self._record(error)
            self.depth, value = depth, None
            self.advance(name_end)
            regions = read_unknown(self)
        else:
            regions = []
        weight = self.alias_weight + self.end - start
        if value is None or weight > MAX_WEIGHT:
            value = UnknownAttr(name) if name[0] == "#" else types.unknown(name)
        op = self._finish(regions)
        self.aliases.defined.setdefault(name, Alias(op, value, min(weight, MAX_WEIGHT)))
        return op

    def _metadata(self) -> Op:
        """`{-# key: { key: value, ... }, ... #-}`"""
        self.form.kind, depth = Kind.METADATA, self.depth
        self.advance(self.pos + 3)
        try:
            read_metadata(self)
        except ParseError as error:
            self.depth = depth
            self.advance(_METADATA_END.search(self.text, self.end).end())  # type: ignore[union-attr]
            self._record(error)
        return self._finish(())


class Interrupted(Exception):
    """Carries what a pause raised past the handlers that guard single ops."""
