"""What the project's `*-opt` tool is given of a file: the chunks that it can judge on their own."""

from __future__ import annotations

from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.skeleton.chunks import DASHES, Chunk, Opener
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import comments, locations, with_blanks, without_comments
from mlird.skeleton.roles import Role
from mlird.text.regex import regex

# The tool acts on these wherever they stand, whatever its flags.
_COMMAND = regex(rf"expected-(?=error|warning|remark|note)|{DASHES}")


def tool_input(directives: Directives) -> tuple[str, list[Chunk]]:
    """The text with all else blanked, so that places stay as they are; and the chunks that are left.

    Log text is left out, and so is printed IR: its compiler has verified it, and it may lack its surroundings.
    """
    text, splitting = with_line_feeds(directives.buffer.text), splitting_of(directives.script)
    parts, kept = [], []
    for chunk in splitting.chunks(text):
        own = text[chunk.start : chunk.end]
        if chunk.banner or splitting.joins_files or chunk.role not in (Role.SOURCE, Role.OUTPUT) or chunk.margin:
            parts.append(with_blanks(own, [(0, len(own))]))
        elif own or not text:
            marker = len(own.partition("\n")[0].rstrip("\r")) if chunk.opener is Opener.MARKER else 0
            parts += [DASHES.ljust(marker) if marker else "", _without_commands(own[marker:])]
            kept.append(chunk)
    return "".join(parts), kept


def without_locations(text: str) -> str:
    """Blanks each `loc(...)` that follows an op or an argument, so that the tool names places in the text itself."""
    return with_blanks(text, locations(without_comments(text)))


def _without_commands(text: str) -> str:
    parts, position = [], 0
    for start, end in comments(text):
        parts += [text[position:start], _COMMAND.sub(lambda word: "//".ljust(len(word[0])), text[start:end])]
        position = end
    return "".join([*parts, text[position:]])
