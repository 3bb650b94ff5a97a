"""The MLIR in the fences of a Markdown or `.td` file. Most of it is fragments, so only some faults count there."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from mlird.directives.table import Directives
from mlird.ir.form import Kind
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, start_of
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.codes import CODES
from mlird.skeleton.code import Span, without_comments
from mlird.skeleton.fences import AT_FENCES, Fence, fences, only_fenced
from mlird.tasks.slices import Pause
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import INTERNAL_ERROR, Diagnostic
from mlird.text.edits import edit_between
from mlird.text.regex import regex

_ELLIPSIS = regex(r"\.\.|…")
_NEVER = frozenset(
    {
        "undefined-symbol",
        "undefined-alias",
        "redefined-symbol",
        "redefined-alias",
        "unknown-dialect",
        "missing-terminator",
    }
)
_OF_ONE_OP = frozenset(
    {
        "syntax", "invalid-literal", "duplicate-attribute", "unknown-op", "unknown-type", "unknown-attribute",
        "misspelt-dialect", "unlisted-op", "unlisted-syntax", "generic-only", "operand-count", "result-count",
        "missing-attribute", "attribute-value", "operand-type", "result-type", "type-relation", "op-rule",
    }
)  # fmt: skip
_OF_NAMES = frozenset({"unknown-op", "unknown-type", "unknown-attribute", "unlisted-op"})


class FencedAnalysis:
    def __init__(self, buffer: Buffer, registry: Registry, in_tablegen: bool) -> None:
        self.buffer = buffer
        self.directives = Directives(Buffer())
        """A RUN line in an example does not make the page a test."""
        self.mlir = MlirAnalysis(Buffer(), registry, splitting=AT_FENCES)
        """Of a text with the same offsets, in which each fence is a chunk."""
        self._in_tablegen = in_tablegen
        self._fences: list[Fence] = []

    @property
    def changed(self) -> Sequence[Span]:
        return [(0, len(self.buffer))]

    def edit(self, start: int, end: int, text: str) -> None:
        self.buffer.replace(start, end, text)

    def refresh(self, pause: Pause | None = None) -> None:
        self._fences = list(fences(self.buffer.text, self._in_tablegen))
        edit = edit_between(self.mlir.buffer.text, only_fenced(self.buffer.text, self._fences))
        self.mlir.edit(edit.start, edit.end, edit.text)
        self.mlir.refresh(pause)

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self._fences, offset, key=start_of) - 1
        return self._fences[index] if index >= 0 and offset <= self._fences[index].end else None

    def diagnostics(self) -> list[Diagnostic]:
        found = filter(self.counts, self.mlir.diagnostics())
        return [
            replace(each, related=tuple(note for note in each.related if self.fence_at(note.start))) for each in found
        ]

    def counts(self, found: Diagnostic) -> bool:
        """In a whole function any fault does. Elsewhere only what an op's own text shows, if none of it is left out."""
        fence, op = self.fence_at(found.start), self.mlir.op_at(found.start)
        if fence is None or fence.is_ignored or found.faded or found.code in _NEVER:
            return False
        # `}]` would end the description, so its brackets are escaped.
        if self._in_tablegen and self.buffer.slice(found.start, found.start + 2) in ("\\[", "\\]"):
            return False
        if found.code not in CODES:
            return found.code == INTERNAL_ERROR
        if any(map(self._is_whole_function, (op, *op.ancestors()))):
            return found.code != "invalid-parent" or any(map(self._is_whole_function, op.ancestors()))
        if found.code not in _OF_ONE_OP or op.block is None or op.form.kind is not Kind.OP:
            return False
        if found.related and not all(region.closed for each in op.ancestors() for region in each.regions):
            return False
        # A bare word is as likely a type, a rule of a grammar or prose, or an op of the dialect around the fragment.
        if "." not in self.mlir.buffer.slice(*op.span()).strip("."):
            return False
        return found.code in _OF_NAMES or self._is_spelled_out(op, found)

    def _is_whole_function(self, op: Op) -> bool:
        has_body = any(region.width for region in op.regions) and all(region.closed for region in op.regions)
        is_function = has_body and op.form.has_trait("FunctionOpInterface")
        # A comment may stand for what is left out, too.
        return is_function and not _ELLIPSIS.search(self.mlir.buffer.slice(op.offset, op.offset + op.width))

    def _is_spelled_out(self, op: Op, found: Diagnostic) -> bool:
        buffer = self.mlir.buffer
        text = buffer.slice(buffer.line_start(op.offset), buffer.line_end(max(op.offset + op.width, found.end)))
        code = without_comments(text)
        is_about_place = found.code == "op-rule" and not op.form.verdict
        lacks_types = ":" not in code and found.message.startswith("expected ':'")
        return not (is_about_place or lacks_types or _ELLIPSIS.search(code)) and all(
            region.closed for region in op.regions
        )
