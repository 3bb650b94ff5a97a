"""What the project's `*-opt` tool is given of a file: the parts that it can judge on their own."""

from __future__ import annotations

import re

from mlird.directives.table import Directives
from mlird.skeleton.patterns import NOT_CODE
from mlird.skeleton.roles import Role
from mlird.syntax.markers import MARKER, Part, splitting_of
from mlird.syntax.units import with_line_feeds

_SPLIT = "// -----"
# The tool acts on these wherever they stand, whatever its flags.
_COMMAND = re.compile(rf"expected-(?=error|warning|remark|note)|{_SPLIT}")
_LOCATION_TOKEN = re.compile(rf"{NOT_CODE.pattern}|(?<=[\w>)\]}}\"])[ \t]*+(?P<opener>(?<![\w.])loc\()|[()]")


def tool_input(directives: Directives) -> tuple[str, list[Part]]:
    """The text with all else blanked, so that places stay as they are; and the parts that are left.

    Log text is left out, and so is printed IR: its compiler has verified it, and it may lack its surroundings.
    """
    text, splitting = with_line_feeds(directives.buffer.text), splitting_of(directives.script)
    pieces, kept = [], []
    for part in splitting.parts(text):
        piece = text[part.start : part.end]
        if part.banner or splitting.joins_files or part.role not in (Role.SOURCE, Role.OUTPUT):
            pieces.append(_blanked(piece))
        elif piece or not text:
            opener = MARKER.match(piece)
            head = _SPLIT.ljust(opener.end())[: opener.end()] if opener else ""
            pieces += head, NOT_CODE.sub(_without_commands, piece[len(head) :])
            kept.append(part)
    return "".join(pieces), kept


def without_locations(text: str) -> str:
    """Blanks each `loc(...)` that follows an op or an argument, so that the tool names places in the text itself."""
    pieces: list[str] = []
    kept = start = depth = 0
    for token in _LOCATION_TOKEN.finditer(text):
        if token["opener"] and not depth:
            start, depth = token.start("opener"), 1
        elif depth and (token["opener"] or token[0] in "()"):
            depth += -1 if token[0] == ")" else 1
            if not depth:
                pieces += text[kept:start], _blanked(text[start : token.end()])
                kept = token.end()
    return "".join([*pieces, text[kept:]])


def _blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _without_commands(match: re.Match[str]) -> str:
    return _COMMAND.sub(lambda word: "//".ljust(len(word[0])), match[0]) if match[0].startswith("//") else match[0]
