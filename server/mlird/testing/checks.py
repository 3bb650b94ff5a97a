"""Replaces a test's FileCheck directives by ones that its actual output meets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter

from mlird.directives.expectations import expectations_in
from mlird.directives.script import Call
from mlird.ide.results import Span, TextEdit
from mlird.ir.registry import Registry
from mlird.testing import one_function
from mlird.testing.blocks import Blocks, Directive, Slot, Source
from mlird.testing.failures import on_run_line
from mlird.testing.mending.steps import why_fixed
from mlird.testing.outcome import Output
from mlird.testing.scopes import Scope
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal
from mlird.text.lines import new_line_at

_LONGEST_SUFFIX = len("-LABEL:")


def check_edits(
    source: Source, outputs: Sequence[Output], registry: Registry, path: str, scope: Scope, names_aliases: bool
) -> list[TextEdit]:
    """Sorted, disjoint, and empty if the scope has just these directives."""
    calls, (replaced, function) = [output.call for output in outputs], scope
    if any({"match-full-lines", "strict-whitespace"} <= call.flags for call in calls):
        raise _refusal(source, "mlird writes no directives for --match-full-lines with --strict-whitespace")
    prefixes = list(dict.fromkeys(prefix for call in calls for prefix in call.prefixes))
    found = []
    for output in outputs:
        blocks = Blocks(source, output, registry, prefixes, path)
        if function:
            found.append(one_function.blocks_of(blocks, source, output.call, function, replaced, names_aliases))
        else:
            found.append(blocks.of_chunks(replaced))
    if not any(found):
        if function:
            raise _refusal(source, f"the output has no function '{function.name}'")
        is_whole = replaced == (0, len(source.buffer))
        raise _refusal(source, "the output is empty" if is_whole else "no part of the output is surely this chunk's")

    chosen = [
        (slot, prefix, directives)
        for slot in sorted({slot for each in found for slot in each})
        for prefix, directives in _shared(source, calls, [each.get(slot, []) for each in found])
    ]
    removals = list(_removals(source, replaced, prefixes))
    removed = {each.start for each in removals}
    rows = source.directives.between(0, len(source.buffer))
    used = {row.check.prefix for base, row in rows if row.check and row.check.is_live and base not in removed}
    used |= {prefix for _, prefix, _ in chosen}
    # FileCheck refuses a prefix that has no directive.
    needy = (
        prefix
        for call in calls
        if "allow-unused-prefixes" not in call.flags or used.isdisjoint(call.prefixes)
        for prefix in call.prefixes
    )
    last = Slot(len(source.buffer), 0)
    chosen += [(last, prefix, [Directive("", 0, "{{.*}}")]) for prefix in dict.fromkeys(needy) if prefix not in used]

    spans = _expectation_spans(source)
    edits = [_insertion(source, slot, prefix, directives, spans) for slot, prefix, directives in chosen]
    edits = _merged(source.buffer, sorted(edits + removals, key=attrgetter("start", "end")))
    _guard_expectations(source.buffer, edits, spans)
    return edits


def _shared(source: Source, calls: list[Call], blocks: list[list[Directive]]) -> Iterator[tuple[str, list[Directive]]]:
    """Gives each call's block a prefix: the most widely shared one whose calls all have that block."""
    users: dict[str, set[int]] = {}
    for index, call in enumerate(calls):
        for prefix in call.prefixes:
            users.setdefault(prefix, set()).add(index)
    waiting = {index for index, block in enumerate(blocks) if block}
    for prefix, indexes in sorted(users.items(), key=lambda each: -len(each[1])):
        block = blocks[min(indexes)]
        if indexes <= waiting and all(blocks[index] == block for index in indexes):
            waiting -= indexes
            yield prefix, block
    if waiting:
        names = ", ".join(calls[min(waiting)].prefixes)
        raise _refusal(source, f"RUN lines with different outputs share {names}; give each its own with --check-prefix")


def _removals(source: Source, span: Span, prefixes: list[str]) -> Iterator[TextEdit]:
    buffer = source.buffer
    for base, row in source.directives.between(*span):
        if row.check and row.check.is_live and row.check.prefix in prefixes and not row.keyword:
            reason = why_fixed(row)
            if not reason and row.text[: max(row.comment, 0)].strip():
                reason = "this directive shares its line with code"
            if reason:
                message = f"{reason}, and mlird never changes that; move it, reword it or remove it"
                raise Refusal(message, base + row.check.start, base + row.check.end)
            yield TextEdit(base, buffer.line_offset(buffer.line_of(base) + 1), "")


def _insertion(source: Source, slot: Slot, prefix: str, block: list[Directive], spans: list[Span]) -> TextEdit:
    buffer, offset = source.buffer, slot.offset
    for span in reversed(spans):
        offset = span.start if span.start < offset <= span.end else offset
    new_line = new_line_at(buffer, slot.offset)
    margin = new_line.lstrip("\r\n")
    text = ""
    for suffix, indent, pattern in block:
        name = f"{prefix}-{suffix}:" if suffix else f"{prefix}:"
        text += f"{margin}{source.directives.leader} {name.ljust(len(prefix) + _LONGEST_SUFFIX + indent)} {pattern}"
        text += new_line.removesuffix(margin)
    return TextEdit(offset, offset, text)


def _merged(buffer: Buffer, edits: list[TextEdit]) -> list[TextEdit]:
    """Joins the edits that touch, and drops those that change nothing."""
    merged: list[TextEdit] = []
    for edit in edits:
        if merged and merged[-1].end == edit.start:
            merged[-1] = TextEdit(merged[-1].start, edit.end, merged[-1].text + edit.text)
        else:
            merged.append(edit)
    if merged and merged[-1].text and (last := merged[-1]).start != buffer.line_start(last.start):
        # The file has no final line break.
        merged[-1] = TextEdit(last.start, last.end, new_line_at(buffer, last.start).rstrip(" \t") + last.text)
    return [edit for edit in merged if buffer.slice(edit.start, edit.end) != edit.text]


def _expectation_spans(source: Source) -> list[Span]:
    """From the line of each `expected-*` comment to that of its target, or the other way. No line may come between."""
    buffer, directives = source.buffer, source.directives
    owns = [base for base, row in directives.between(0, len(buffer)) for _ in row.expectations]
    targets = [line for line, _ in expectations_in(directives, 0, len(buffer))]
    return sorted(
        Span(*sorted((own, buffer.line_offset(line)))) for own, line in zip(owns, targets, strict=True) if line >= 0
    )


def _guard_expectations(buffer: Buffer, edits: list[TextEdit], spans: list[Span]) -> None:
    for edit in edits:
        if edit.text.count("\n") != buffer.slice(edit.start, edit.end).count("\n"):
            for span in spans:
                if span.start < edit.start and edit.end <= span.end:
                    message = "an expected-* comment counts its lines across these directives; move it next to its op"
                    raise Refusal(message, edit.start, buffer.line_end(edit.start))


def _refusal(source: Source, message: str) -> Refusal:
    place = on_run_line(source.directives, message)
    return Refusal(message, place.start, place.end)
