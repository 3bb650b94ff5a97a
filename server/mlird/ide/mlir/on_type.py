"""Mends a sigil that is typed twice. A snippet's blank keeps its `%`, and people type the name with or without one."""

from __future__ import annotations

from mlird.ide.mlir.place import line_before
from mlird.ide.results import TextEdit
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import NOT_CODE
from mlird.text.regex import regex

_TWICE = regex(rf"{NOT_CODE.pattern}|(?<![%^@])(?P<sigil>[%^@])(?P=sigil)(?![%^@])")


def on_type(analysis: MlirAnalysis, offset: int) -> list[TextEdit]:
    """The whole line counts, since an editor drops the answer to a key if the next one comes first."""
    line = line_before(analysis, offset)
    starts = (offset - len(line) + match.start() for match in _TWICE.finditer(line) if match["sigil"])
    return [TextEdit(start, start + 1, "") for start in starts]
