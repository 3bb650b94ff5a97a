"""Lines as templates with holes. Real IR repeats a few hundred templates, so what is known of one serves many lines.

The names of values and blocks are holes, and so is a location at the end. Indentation and comments are no part.
"""

from __future__ import annotations

from bisect import bisect_right
from enum import Enum
from typing import Final

from mlird.skeleton.code import comment_start, locations
from mlird.skeleton.patterns import LABEL_START, NAME, STATEMENT_START, VALUE_NAME
from mlird.text.regex import regex

HOLE: Final = "%0"
"""Stands for a value in a template, and `^0` for a block."""

# A pattern that starts with one known character is found twice as fast, and clean text has no CR inside a line.
_MARKED_NAME: Final = regex(rf"\r({NAME})")
_IN_PARENTHESES: Final = r'[^()"]++|"[^"]*+"'
_PLAIN_LOCATION: Final = regex(
    rf'loc\((?=[#"]|unknown|callsite|fused)'
    rf"(?:{_IN_PARENTHESES}|\((?:{_IN_PARENTHESES}|\((?:{_IN_PARENTHESES})*+\))*+\))*+\)"
)
_LONGEST_LINE: Final = 20_000
_FIRST_BATCH: Final = 256
_LARGEST_BATCH: Final = 32_768
_MOST_REMEMBERED: Final = 3_000_000


class Lead(Enum):
    """What a line starts with."""

    NOTHING = "nothing"
    STATEMENT = "statement"
    """Text that can only begin an op or an alias, and never continue one."""
    LABEL = "label"
    CLOSER = "closer"
    OTHER = "other"
    """It may go on with the statement above, or be an op that has neither results nor a dialect."""


class Template:
    __slots__ = ("ends_with_brace", "holes", "lead", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        """A location at its end is cut down to `loc()`."""
        self.holes = text.count(HOLE) + text.count("^0")
        """Text in a string counts too, if it looks like a name."""
        self.lead = _lead_of(text)
        self.ends_with_brace = text.endswith("{")


def _lead_of(text: str) -> Lead:
    if not text:
        return Lead.NOTHING
    if text[0] == "}":
        return Lead.CLOSER
    if text[0] == "^":
        return Lead.LABEL if LABEL_START.match(text) else Lead.OTHER
    return Lead.STATEMENT if STATEMENT_START.match(text) else Lead.OTHER


class Line:
    """All lines that differ only in their names."""

    __slots__ = ("ends_statement", "indent", "is_blank", "location", "names", "rest", "template")

    def __init__(self, template: Template, indent: int, location: str, names: int, rest: int) -> None:
        self.template = template
        self.indent = indent
        self.location = location
        """The `loc(...)` that ends its code, if any."""
        self.names = names
        """How many it has, those in its comment included."""
        self.rest = rest
        """How much follows its code, the line break included, if each name there is as long as a hole."""
        self.is_blank = template.lead is Lead.NOTHING
        self.ends_statement = not self.is_blank and template.lead is not Lead.OTHER
        """Whatever its syntax, an op on the lines above has ended, or else its region has."""


class Templates:
    """Interns the lines of texts that are read together."""

    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}
        self._templates: dict[str, Template] = {}
        self._size = 0
        self._nothing = Template("")
        self.unread = Line(Template("..."), 0, "", 0, 1)
        """Stands for a line that is too long to look at, and for the end of the text."""

    def line(self, shape: str) -> Line:
        """For a line that is not yet among `lines`."""
        text = shape
        if "^" in text or "\r%" in text:
            text = "^".join([each.replace("^%0", "^0").replace("\r%", "%") for each in text.split("^\r^")])
        code = text.lstrip(" \t")
        indent, names = len(text) - len(code), shape.count(HOLE)
        code = code[: comment_start(code)].rstrip(" \t\r")
        rest, location = len(text) - indent - len(code) + 1, ""
        if not code and len(shape) > indent:
            return Line(self._nothing, indent, "", names, rest)
        if code.endswith(")") and code[0] not in "#!" and (start := _last_location(code)) > 0:
            code, location = f"{code[:start]}loc()", code[start:]
        if self._size > _MOST_REMEMBERED:
            self.lines.clear()
            self._templates.clear()
            self._size = 0
        self._size += len(shape) + 100
        template = self._templates.get(code)
        if template is None:
            template = self._templates[code] = Template(code)
        line = self.lines[shape] = Line(template, indent, location, names, rest)
        return line


def _last_location(code: str) -> int:
    """Where the location starts that ends the code; -1 if none does, or if it holds what looks like a name."""
    start = code.rfind(" loc(")
    if start < 0:
        return -1
    is_outside_strings = "\\" not in code and not code.count('"', 0, start) % 2
    if is_outside_strings and code[start - 1] not in "=,[<(: \t" and _PLAIN_LOCATION.fullmatch(code, start + 1):
        return _unless_named(code, start + 1)
    for start, end in locations(code):
        if end == len(code):
            return _unless_named(code, start)
    return -1


def _unless_named(code: str, start: int) -> int:
    return start if code.find(HOLE, start) < 0 and code.find("^0", start) < 0 else -1


class Lines:
    """A text's lines, cut a batch at a time around the place that is being read."""

    def __init__(self, text: str, templates: Templates) -> None:
        self.text = text
        self.templates = templates
        self.lines: list[Line] = []
        """One more stands at the end, and says nothing."""
        self.starts: list[int] = [0]
        self.names: list[str] = []
        self.first_names: list[int] = []
        """Where each line's names start among `names`."""
        self.horizon = len(text)
        """Little will be read beyond it."""
        self._size = _FIRST_BATCH

    def index_at(self, position: int) -> int:
        """Of the line that holds a position. Unless the text ends there, the next line with code is in the batch."""
        starts, lines = self.starts, self.lines
        index = bisect_right(starts, position) - 1
        if 0 <= index < len(starts) - 1:
            following = index + 1
            while lines[following].is_blank:
                following += 1
            if following < len(starts) - 1 or index == 0 or starts[-1] >= len(self.text):
                return index
        self._cut(self.text.rfind("\n", 0, position) + 1)
        return 0

    def code_start(self, index: int) -> int:
        return self.starts[index] + self.lines[index].indent

    def code_end(self, index: int) -> int:
        line = self.lines[index]
        end = self.starts[index + 1] - line.rest
        if line.names > line.template.holes:
            for name in self.names[self.first_names[index] + line.template.holes : self.first_names[index + 1]]:
                end -= len(name) - len(HOLE)
        return end

    def names_of(self, index: int) -> list[str]:
        """What fills the holes of its template."""
        first = self.first_names[index]
        return self.names[first : first + self.lines[index].template.holes]

    def next_code(self, index: int) -> int:
        """The next line that is not blank."""
        index += 1
        while self.lines[index].is_blank:
            index += 1
        return index

    def _cut(self, start: int) -> None:
        # An edit needs a few lines, as does the place after a body that was skipped. A whole text needs large batches.
        text, templates, size = self.text, self.templates, self._size if start <= self.starts[-1] else _FIRST_BATCH
        self._size = min(size * 2, _LARGEST_BATCH)
        size = max(min(size, self.horizon - start), _FIRST_BATCH)
        end = text.find("\n", start + size, start + size + _LONGEST_LINE)
        if end < 0:
            end = len(text) if len(text) <= start + size + _LONGEST_LINE else text.rfind("\n", start, start + size)
        if end < 0:
            end = text.find("\n", start)
            self.lines, self.names, self.first_names = [templates.unread, templates.unread], [], [0, 0]
            self.starts = [start, (len(text) if end < 0 else end) + 1]
            return
        batch = text[start:end]
        if "^" in batch:
            parts = _MARKED_NAME.split(batch.replace("%", "\r%").replace("^", "^\r^"))
        else:
            parts = VALUE_NAME.split(batch)
        known, lines, first_names, starts, count = templates.lines, [], [0], [start], 0
        for shape in HOLE.join(parts[::2]).split("\n"):
            line = known.get(shape)
            if line is None:
                line = templates.line(shape)
            lines.append(line)
            count += line.names
            first_names.append(count)
            start = text.find("\n", start) + 1
            starts.append(start)
        lines.append(templates.unread)
        starts[-1] = end + 1
        self.lines, self.names, self.first_names, self.starts = lines, parts[1::2], first_names, starts
