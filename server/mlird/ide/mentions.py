"""The places where a text spells the name of an op, a type or an attribute, and which of them mean it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mlird.ide.bare_names import WILDCARD, Surroundings, containers_of, hosts_of
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import comment_start, locations, without_comments, without_strings
from mlird.skeleton.patterns import OPEN_STRING
from mlird.skeleton.statements import BARE_OPS, Heading, Skeleton
from mlird.syntax.builtin_attributes import ATTRIBUTE_WORDS
from mlird.syntax.builtin_types import starts_type
from mlird.text.regex import regex

if TYPE_CHECKING:
    from mlird.ir.registry import Registry

_EXPECTED = r"\bexpected-(?:error|warning|note|remark)"
_EXPECTATION = regex(_EXPECTED)
_DIRECTIVE = regex(rf"(?<![\w-])[A-Z][\w-]*+(?:\{{LITERAL\}})?:|{_EXPECTED}")
_OF_LIT = ("RUN", "DEFINE", "REDEFINE")
_LIT_LINE = regex(rf"(?:{'|'.join(_OF_LIT)}):.*")
_LABEL_WORD = regex(r"\w++")
_STRING = regex(OPEN_STRING)
_NAMING_OPS = ("transform.", "pdl.", "pdl_interp.")
_WITH_PAYLOAD = ("linalg.map", "linalg.reduce")
_BEFORE_DATA = regex(r'(?:(?<![%\w#])\w++ ?= ?|\bloc\(|@)"\Z')
_BLOCK = regex(r"\{\{.*?\}\}(?!\})|\[\[[^\[].*?\]\](?!\])")
_RESULT = r"(?:%[\w$.:-]*+|[_\0](?<!\w_)(?::\d++)?)[ \t]*+="
_BEFORE_CHECKED_OP = regex(rf"(?:\A|{_RESULT}|\{{|\0)[ \t]*+\Z")
_AFTER_RESULT = regex(rf'{_RESULT}[ \t]*+"?\Z')
_AFTER_CHECKED_OP = regex(r'"\(|[ \t]++(?:\w++ )?(?:[%@]|\[\[)')
_IN_PATH = regex(r"-\w|/\w")
_AFTER_KEY = regex(r"[ \t]*+=(?!=)")
_AFTER_QUOTED = regex(r"['\"`<]")
_AFTER_ITEM = regex(r" ?[,>]")
_AFTER_UNIT_KEY = regex(r"\s*+[,}]")
_AFTER_CHECKED_KEY = regex(r",|[ \t]*+\}(?!\})")
_SHAPE = regex(r"<\d++ ?x")
_REACH = 200
_UNSURE = "?"
"""Stands for the default dialect in an op that we don't know."""


class Wanted(NamedTuple):
    name: str
    """With its sigil."""
    holders: Mapping[str, str | None] = {}
    """For an op that may be written without its dialect: ops that set a default dialect, each with that dialect."""
    needs_no_sigil: bool = False
    """For a type or an attribute: nothing else has its name, so a check that leaves out the sigil means it."""
    known_ops: frozenset[str] = frozenset()
    """With `holders`: all ops of its dialect. Any other may be a holder too."""
    hosts: frozenset[str] = frozenset()
    """For a type: the types, attributes and ops in which its mnemonic alone means it."""
    containers: frozenset[str] = frozenset()
    """For a type: those in which it does so with no `<` after it."""
    is_also_op: bool = False
    """For a type or an attribute: an op has its name."""
    namesakes: frozenset[str] = frozenset()
    """For a type or an attribute: other dialects that have a type with its mnemonic, and mean their own by it."""

    @property
    def dialect(self) -> str:
        return self.name.lstrip("!#").partition(".")[0]

    @property
    def mnemonic(self) -> str:
        return self.name.partition(".")[2]

    @property
    def pattern(self) -> re.Pattern[str]:
        """Of the full name. Its group is the mnemonic."""
        dialect = self.name.partition(".")[0]
        # The look behind follows the first word, since a pattern that starts with text is found far faster.
        joint = r'(?:\.|<"?)' if dialect[0] in "!#" else rf"(?<![\w$.%@^#!-].{{{len(dialect)}}})\."
        return re.compile(rf"{re.escape(dialect)}{joint}({re.escape(self.mnemonic)})(?![\w$]|\.[\w${{])")


def wanted(name: str, registry: Registry) -> Wanted:
    if name[0] in "!#":
        other, is_op = registry.attribute if name[0] == "!" else registry.type, bool(registry.op(name[1:]))
        what, own = (
            Wanted(name, needs_no_sigil=not (is_op or other(name[1:])), is_also_op=is_op),
            registry.dialect_of(name[1:]),
        )
        return what._replace(hosts=hosts_of(name, own), containers=containers_of(name, own)) if own else what
    dialect = registry.dialect_of(name)
    if dialect is None or name not in dialect.ops:
        return Wanted(name)
    holders = {each.name: each.default_dialect for each in dialect.ops.values() if each.default_dialect}
    return Wanted(name, holders, known_ops=frozenset(dialect.ops)) if dialect.name in holders.values() else Wanted(name)


class Sense(Enum):
    IR = "IR"
    DIRECTIVE = "directive"
    """A line for FileCheck, lit or `--verify-diagnostics`."""
    OTHER = "other"
    """Prose, data or a key that is spelled the same, or a word that may mean something else."""
    DOUBTFUL = "doubtful"
    """IR that may well mean it, by syntax that only the dialect's C++ knows."""


class Mention(NamedTuple):
    start: int
    mnemonic_start: int
    end: int
    sense: Sense


class Mentions:
    """In the text of an MLIR file."""

    def __init__(self, what: Wanted, text: str, other_code: str = "") -> None:
        """`other_code` is the input of a test in another language, of which `text` has the directives."""
        self._what, self._text, self._other_code = what, with_line_feeds(text), other_code

    def all(self) -> list[Mention]:
        """In the order of the text."""
        what, text = self._what, self._text
        found = [Mention(it.start(), *it.span(1), self._sense(*it.span())) for it in what.pattern.finditer(text)]
        if what.holders and what.mnemonic in text:
            spans = [heading.name_span for _, heading, name in self._ops if name == what.name != heading.name]
            found += [Mention(start, start, end, Sense.IR) for start, end in {*spans, *self._alone_in_bodies()}]
            unsure = (heading.name_span for _, heading, name in self._ops if name == f"{_UNSURE}.{what.mnemonic}")
            found += [Mention(start, start, end, Sense.DOUBTFUL) for start, end in unsure]
        if what.needs_no_sigil:
            found += self._checked_without_sigil()
        if what.name[0] in "!#" and what.dialect in text:
            found += self._without_dialect({each.mnemonic_start for each in found})
        has_holder = bool(what.holders) and any(each in text for each in what.holders)
        if has_holder:
            found += self._inside_own_ops({each.start for each in found})
        bare, taken = self._bare_in_directives(has_holder) if found or has_holder else (), {it.start for it in found}
        return sorted([*found, *(each for each in bare if each.start not in taken)], key=lambda each: each.start)

    def is_namesake(self, start: int, end: int) -> bool:
        """Whether a type's or an attribute's name with no sigil is, in MLIR, an op's or a key's."""
        if not self._text[start:end].strip():
            return False
        if self._what.is_also_op and not self._text.startswith("<", end):
            return True
        return self._sense(start, end) is Sense.IR and not Surroundings(self._lead(start)).heads

    @cached_property
    def _ops(self) -> list[tuple[int, Heading, str]]:
        """Each with its start and its full name.

        A bare name is of the dialect that the op around it sets; the generic form leaves that as it is.
        """
        skeleton = Skeleton(self._text, short_ops=frozenset(each.partition(".")[2] for each in self._what.known_ops))
        defaults, found = list[str | None](["builtin"]), []
        for statement, depth in skeleton.walk():
            if heading := skeleton.heading(statement):
                outer = "builtin" if f"builtin.{heading.name}" == self._what.name else defaults[depth]
                name = heading.name if "." in heading.name or heading.is_generic else f"{outer}.{heading.name}"
                found.append((statement.start, heading, name))
                inner = "transform" if name.startswith("transform.") else self._default_in(name)
                defaults[depth + 1 :] = [defaults[depth] if heading.is_generic else inner]
            elif statement.bodies:
                defaults[depth + 1 :] = [None]
        return found

    def _default_in(self, op: str) -> str | None:
        what = self._what
        is_unknown = op.partition(".")[0] in (what.dialect, _UNSURE) and op not in what.known_ops
        return what.holders.get(op) or (_UNSURE if is_unknown else None)

    def _without_dialect(self, taken: set[int]) -> Iterator[Mention]:
        """Many dialects write their own types by the mnemonic alone, above all inside each other."""
        what, text = self._what, self._text
        for word in re.finditer(rf"(?:(?<![\w$.%@^#!-])|(?<=[\d?\]}}>]x)){re.escape(what.mnemonic)}(?![\w$.-])", text):
            (start, end), (base, line) = word.span(), self._line_around(word.start())
            is_prose = start - base >= comment_start(line) and not self._directive(line, start - base)
            if start in taken or is_prose or _AFTER_KEY.match(text, end):
                continue
            around, sense, has_body = (
                Surroundings(self._lead(start)),
                self._sense(start, end),
                text.startswith("<", end),
            )
            is_builtin = starts_type(word[0]) or (word[0] in ATTRIBUTE_WORDS and not _SHAPE.match(text, end))
            hosts = what.hosts if has_body else what.containers if _AFTER_ITEM.match(text, end) else None
            if hosts and not is_builtin and sense is not Sense.OTHER and around.is_among(hosts, what.dialect):
                yield Mention(start, start, end, sense)
            elif sense is Sense.OTHER:
                yield from [Mention(start, start, end, sense)] * (has_body and around.owner == what.dialect)
            elif around.owner == what.dialect or (
                not is_builtin
                and (has_body or (around.heads and not around.owner))
                and (around.owner or around.op_dialect) not in what.namesakes
            ):
                yield Mention(start, start, end, Sense.DOUBTFUL)

    def _alone_in_bodies(self) -> Iterator[tuple[int, int]]:
        """The skeleton takes one word in braces for a dictionary, but a holder needs its body."""
        what = self._what
        for word in re.finditer(rf"(?<!attributes )\{{\s*+({re.escape(what.mnemonic)})\s*+\}}", self._text):
            op, (base, line) = self._op_at(word.start()), self._line_around(word.start())
            is_held = op and f"{what.holders.get(op[2])}.{what.mnemonic}" == what.name
            if is_held and word.start() < base + comment_start(line):
                yield word.span(1)

    def _inside_own_ops(self, taken: set[int]) -> Iterator[Mention]:
        """A word that the skeleton takes for a part of one op may be the next op."""
        for start, end in (each for each in self._bare_words if each[0] not in taken):
            op = self._op_at(start)
            is_inside = op and op[1].name_span[0] != start and op[2].partition(".")[0] in (self._what.dialect, _UNSURE)
            if is_inside and self._sense(start, end) is Sense.IR:
                yield Mention(start, start, end, Sense.DOUBTFUL)

    @cached_property
    def _bare_words(self) -> list[tuple[int, int]]:
        """Where the mnemonic stands alone, outside comments."""
        word = re.compile(rf"(?<![\w$.%@^#!-]){re.escape(self._what.mnemonic)}(?![\w$.-])")
        return [each.span() for each in word.finditer(without_comments(self._text))]

    def _op_at(self, offset: int) -> tuple[int, Heading, str] | None:
        """The last that starts before it."""
        index = bisect_right(self._ops, offset, key=lambda each: each[0])
        return self._ops[index - 1] if index else None

    def _line_around(self, offset: int) -> tuple[int, str]:
        start = self._text.rfind("\n", 0, offset) + 1
        return start, self._text[start : self._text.find("\n", offset) + 1 or len(self._text)]

    def _directive(self, line: str, column: int) -> re.Match[str] | None:
        """The label of the directive that the column is in. One that no RUN line names, such as `TODO:`, is prose."""
        comment = comment_start(line)
        labels = _DIRECTIVE.finditer(line, comment, max(column, comment))
        return next((it for it in labels if it[0][0] == "e" or _LABEL_WORD.findall(it[0])[0] in self._prefixes), None)

    @cached_property
    def _prefixes(self) -> set[str]:
        return {"CHECK", *_OF_LIT, *_LABEL_WORD.findall(" ".join(_LIT_LINE.findall(self._text)))}

    def _lead(self, offset: int) -> str:
        """The code or the directive's text before it on its line, with nothing in its strings and its patterns."""
        base, line = self._line_around(offset)
        label = self._directive(line, offset - base)
        lead = line[label.end() if label else 0 : offset - base]
        if label and _is_check(label):
            lead = _BLOCK.sub(lambda it: WILDCARD if ".*" in it[0] or ".+" in it[0] else "_", lead)
        # A string that is still open must not get a closing quote.
        return without_strings(f"{lead} ")[:-1]

    def _sense(self, start: int, end: int) -> Sense:
        text, (base, line) = self._text, self._line_around(start)
        before, is_op = text[max(start - _REACH, base) : start], self._what.name[0] not in "!#"
        # An op's own syntax may start with `=` too, as in `%0 = pdl.attribute = 1`.
        is_key = is_op and _AFTER_KEY.match(text, end) is not None and not before.rstrip().endswith("=")
        if start >= base + (comment := comment_start(line)):
            label = self._directive(line, start - base)
            is_pipeline = text.startswith("(", end)
            is_data = is_op and _BEFORE_DATA.search(before) and not (is_pipeline or self._is_in_script(line, before))
            is_path = is_op and (before.endswith("/") or _IN_PATH.match(text, end))
            if not label or is_key or is_data or is_path:
                return Sense.OTHER
            return Sense.DIRECTIVE if not _is_check(label) or self._check_means_it(start, end, before) else Sense.OTHER
        if any(each.start() < start - base < each.end() for each in _STRING.finditer(line, 0, comment)):
            return Sense.IR if is_op and self._string_names_op(start, end, before) else Sense.OTHER
        if is_op and _AFTER_UNIT_KEY.match(text, end) and self._is_entry(start, end):
            op = self._op_at(start)
            is_payload = op is not None and op[2] in _WITH_PAYLOAD and not text[op[1].name_span[1] : start].strip("{ ")
            is_key = not (is_payload or (op and op[1].name_span[0] == start))
        # No op stands in the brackets of a type or an attribute.
        is_parameter = is_op and "<" in before and Surroundings(self._lead(start)).heads
        return Sense.OTHER if is_key or is_parameter else Sense.IR

    def _is_entry(self, start: int, end: int) -> bool:
        """Of a dictionary. A word that is alone in braces, on a line of its own, is rather the op of a region."""
        code = without_comments(self._text[self._line_around(max(start - _REACH, 0))[0] : start])
        is_listed = code.rstrip().endswith((",", "attributes {")) or self._text.startswith(",", end)
        return is_listed or code.rstrip(" \t").endswith("{")

    def _check_means_it(self, start: int, end: int, before: str) -> bool:
        """A check must stay in step with the IR, whose strings and keys are left as they are."""
        text, lead, (_, line) = self._text, self._lead(start), self._line_around(start)
        is_quoted = lead.count('"') % 2 == 1
        if self._what.name[0] in "!#":
            return not is_quoted
        if is_quoted:
            if not (before.endswith('"') and text.startswith('"', end)) or _AFTER_KEY.match(text, end + 1):
                return False
            if self._is_in_script(line, before) or text.startswith('"(', end):
                return True
            if not _BEFORE_CHECKED_OP.search(lead[:-1]) or lead[:-1].rstrip().endswith("{"):
                return False
        if _AFTER_CHECKED_KEY.match(text, end) and not _AFTER_RESULT.search(lead):
            return any(each in lead for each in _WITH_PAYLOAD)
        if not lead.endswith("'") and any(each.word.startswith(("!", "#")) for each in Surroundings(lead).heads):
            return False
        return bool(not self._is_echoed or _AFTER_RESULT.search(lead) or _AFTER_CHECKED_OP.match(text, end))

    @cached_property
    def _is_echoed(self) -> bool:
        """The input spells the op's name as something else, which a check may be looking for."""
        pattern = self._what.pattern
        in_code = pattern.finditer(without_comments(self._text))
        is_in_input = pattern.search(self._other_code) is not None
        return is_in_input or any(self._sense(*each.span()) is Sense.OTHER for each in in_code)

    @staticmethod
    def _is_in_script(line: str, before: str) -> bool:
        return any(each in line for each in _NAMING_OPS) and not before.endswith(('loc("', '@"'))

    def _string_names_op(self, start: int, end: int, before: str) -> bool:
        if not (before.endswith('"') and self._text.startswith('"', end)) or before.endswith('@"'):
            return False
        if before.endswith('!transform.op<"') or self._text[end + 1 : end + _REACH].lstrip(" \t").startswith("("):
            base, line = self._line_around(start)
            return not any(low < start - base < high for low, high in locations(without_comments(line)))
        op = self._op_at(start)
        return op is not None and op[2].startswith(_NAMING_OPS) and not before.endswith('loc("')

    def _checked_without_sigil(self) -> list[Mention]:
        """Only its `<` tells it from a key. None if the IR has a string or a longer name that would match too."""
        text, name = self._text, self._what.name[1:]
        found = [
            Mention(it.start(), *it.span(1), Sense.DIRECTIVE)
            for it in Wanted(name).pattern.finditer(text)
            if text.startswith("<", it.end()) and self._is_checked(it.start())
            if self._sense(*it.span()) is Sense.DIRECTIVE
        ]
        other = re.compile(rf"(?<!{self._what.name[0]}){re.escape(name)}")
        return found if found and not other.search(without_comments(text) + self._other_code) else []

    def _is_checked(self, offset: int) -> bool:
        base, line = self._line_around(offset)
        label = self._directive(line, offset - base)
        return label is not None and _is_check(label)

    def _bare_in_directives(self, has_holder: bool) -> Iterator[Mention]:
        """A check may spell the short form, or only a part of the name."""
        what, text = self._what, self._text
        for word in re.finditer(rf"(?<![\w$.%@^#!<\[-]){re.escape(what.mnemonic)}(?![\w$.-])", text):
            start, (base, line) = word.start(), self._line_around(word.start())
            if self._directive(line, start - base) and not text.endswith('<"', 0, start):
                is_op = has_holder and self._is_checked(start) and self._checks_bare_op(*word.span())
                is_key = _AFTER_KEY.match(text, word.end()) is not None
                is_prose = _EXPECTATION.search(line, 0, start - base) and not _AFTER_QUOTED.match(text, word.end())
                if is_op or not (is_key or is_prose):
                    yield Mention(start, start, word.end(), Sense.DIRECTIVE if is_op and not is_key else Sense.OTHER)

    def _checks_bare_op(self, start: int, end: int) -> bool:
        lead = self._lead(start)
        is_data = lead.count('"') % 2 or Surroundings(lead).heads or _AFTER_CHECKED_KEY.match(self._text, end)
        if is_data or not _BEFORE_CHECKED_OP.search(lead) or not self._owns_bare_name:
            return False
        return bool(_AFTER_RESULT.search(lead) or not self._is_bare_name_echoed)

    @cached_property
    def _is_bare_name_echoed(self) -> bool:
        """The IR has the word as something else than an op's name, such as a keyword."""
        ops = {heading.name_span[0] for _, heading, _ in self._ops} | {start for start, _ in self._alone_in_bodies()}
        return any(start not in ops for start, _ in self._bare_words)

    @cached_property
    def _owns_bare_name(self) -> bool:
        """The file has no other op with the same mnemonic that may be printed without its dialect."""
        what = self._what
        alike = {name for _, heading, name in self._ops if what.mnemonic == heading.name or name == what.name}
        if not alike <= {what.name} or what.mnemonic not in BARE_OPS:
            return alike <= {what.name}
        # A pass may turn a holder into a function, in which the same word is an op of `func`.
        holders = (it.start() for each in what.holders for it in re.finditer(re.escape(each), self._text))
        return bool(alike) and "func.func" not in self._text and any(map(self._is_checked, holders))


def _is_check(label: re.Match[str]) -> bool:
    return label[0][0] != "e" and label[0][:-1] not in _OF_LIT
