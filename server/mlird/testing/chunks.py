"""Lets one `// -----` chunk of a test run on its own."""

from __future__ import annotations

import re

from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.syntax.chunks import DASHES_LINE, chunks_of

_LINE = re.compile(r"[^\r\n]+")


def chunk_at(directives: Directives, offset: int) -> Span | None:
    """None if it would be the whole file."""
    chunks = chunks_of(directives)
    return next(Span(*each) for each in reversed(chunks) if each[0] <= offset) if len(chunks) > 1 else None


def only_chunk(directives: Directives, chunk: Span) -> str:
    """The test with the other chunks blanked, so that each line keeps its number. lit's own directives stay."""
    buffer = directives.buffer
    kept = {base for base, row in directives.between(0, len(buffer)) if row.keyword}

    def line_or_blank(line: re.Match[str]) -> str:
        is_inside = chunk.start <= line.start() < chunk.end and not DASHES_LINE.match(line[0])
        return line[0] if is_inside or line.start() in kept else ""

    # FileCheck refuses a prefix that has no directive.
    used = {row.check.prefix for _, row in directives.between(*chunk) if row.check and row.check.is_live}
    fillers = (
        f"\n// {each}-NOT: no directive in this chunk" for each in directives.script.prefixes if each not in used
    )
    return _LINE.sub(line_or_blank, buffer.text) + "".join(fillers)
