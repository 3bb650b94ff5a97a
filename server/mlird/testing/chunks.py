"""The `// -----` chunks of a test, each of which can run on its own."""

from __future__ import annotations

import re
from itertools import pairwise

from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.syntax.markers import splitting_of

_MARKER = re.compile(r"[ \t]*+// -----[ \t]*+$")
_LINE = re.compile(r"[^\r\n]+")


def chunks_of(directives: Directives) -> list[Span]:
    """Each but the first starts at its marker's line. A test whose tool does not split it is one chunk."""
    buffer, splitting = directives.buffer, splitting_of(directives.script)
    is_split = splitting.at_dashes and not splitting.at_files
    # Only comments can be markers, and the table has them all.
    rows = directives.between(0, len(buffer)) if is_split else ()
    starts = [base for base, row in rows if base and "-----" in row.text and _MARKER.match(row.text)]
    return [Span(*each) for each in pairwise([0, *starts, len(buffer)])]


def chunk_at(directives: Directives, offset: int) -> Span | None:
    """None if it would be the whole file."""
    chunks = chunks_of(directives)
    return next(each for each in reversed(chunks) if each.start <= offset) if len(chunks) > 1 else None


def only_chunk(directives: Directives, chunk: Span) -> str:
    """The test with the other chunks blanked, so that each line keeps its number. lit's own directives stay."""
    buffer = directives.buffer
    kept = {base for base, row in directives.between(0, len(buffer)) if row.keyword}

    def line_or_blank(line: re.Match[str]) -> str:
        is_inside = chunk.start <= line.start() < chunk.end and not _MARKER.match(line[0])
        return line[0] if is_inside or line.start() in kept else ""

    # FileCheck refuses a prefix that has no directive.
    used = {row.check.prefix for _, row in directives.between(*chunk) if row.check and row.check.is_live}
    fillers = (
        f"\n// {each}-NOT: no directive in this chunk" for each in directives.script.prefixes if each not in used
    )
    return _LINE.sub(line_or_blank, buffer.text) + "".join(fillers)
