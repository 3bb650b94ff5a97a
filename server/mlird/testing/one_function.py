"""The directives of one function, made to fit those that the rest of the test keeps."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from mlird.directives.rows import Check, Row
from mlird.directives.script import Call
from mlird.ide.results import Span
from mlird.testing.blocks import Blocks, Directive, Pair, Slot, Source, is_alias
from mlird.testing.functions import Function
from mlird.testing.patterns import Line


def rows_of(source: Source, function: Function, others: Sequence[Function]) -> Span:
    """Where a function's directives stand. A label that names it or a neighbour decides; else they are above it."""
    buffer = source.buffer
    start = max((each.end for each in others if each.end <= function.start), default=0)
    end = min((each.start for each in others if each.start >= function.end), default=len(buffer))
    symbol = re.compile(rf"(?<![\w$.]){re.escape(function.name)}(?![\w$.])")

    def checks(low: int, high: int) -> list[tuple[int, bool, bool]]:
        rows = source.directives.between(low, high)
        live = [(base, row, row.check) for base, row in rows if row.check and row.check.is_live and base >= low]
        return [(base, check.suffix == "LABEL", bool(symbol.search(row.text, check.end))) for base, row, check in live]

    above, inside, below = (
        checks(start, function.start),
        checks(function.start, function.end),
        checks(function.end, end),
    )
    if own := [base for base, _, is_named in above + inside if is_named]:
        labels = [base for base, is_label, is_named in above + inside if is_label and is_named]
        first = (labels or own)[0]
    else:
        first = next((base for base, _, is_named in below if is_named), function.start)
    # Some tests put a function's directives below it, up to the next label or to the aliases before that.
    has_body_checks = bool(inside) or (first < function.start and len([each for each in above if each[0] >= first]) > 1)
    last = function.end
    for base, is_label, is_named in below if first > function.end or not has_body_checks else ():
        row = next(source.directives.between(base, base + 1))[1]
        if base > first and ((is_label and not is_named) or _is_for_an_alias(row)):
            break
        if base >= first:
            last = base + len(row.text)
    return Span(min(first, function.start), last)


def blocks_of(
    blocks: Blocks, source: Source, call: Call, function: Function, replaced: Span
) -> dict[Slot, list[Directive]]:
    """Empty if the output lacks the function."""
    pair = next(each for each in blocks.pairs() if function.start < each.source.end)
    for result, original in blocks.matches(pair):
        if original and original.start == function.start:
            aliases = _aliases(blocks, source, call, pair, result, replaced)
            return aliases | {Slot(source.buffer.line_start(function.start), 1): blocks.of_function(result, original)}
    return {}


def _aliases(
    blocks: Blocks, source: Source, call: Call, pair: Pair, result: Function, replaced: Span
) -> dict[Slot, list[Directive]]:
    """Gives a variable to each alias of the function: the test's own, or else a new one at the top of the chunk."""
    rows = source.directives.between(pair.source.start, replaced.start)
    earlier = [
        (base, row, row.check)
        for base, row in rows
        if row.check and row.check.is_live and row.check.prefix in call.prefixes
    ]
    patterns = blocks.patterns
    patterns.taken |= {each.name for _, _, check in earlier for each in check.variables if each.name[0] == "$"}
    needed: set[Hashable] = {
        each.key for line in blocks.lines(result.start, result.end, is_global=False) for each in line.mentions
    }
    top = blocks.output.buffer.line_start(result.start)
    new: list[Line] = []
    # From the last, since an alias may use those above it.
    for line in reversed(list(filter(is_alias, blocks.lines(pair.output.start, top, is_global=True)))):
        if (key := line.mentions[0].key) in needed:
            found = (name for _, row, check in earlier if (name := _variable_for(line, row.text, check, call)))
            if name := next(found, None):
                patterns.variables[key] = name
            else:
                new.insert(0, line)
                needed |= {each.key for each in line.mentions}
    # Directives for aliases that are matched in order leave no safe place for another.
    if any(check.suffix != "DAG" and _is_for_an_alias(row) for _, row, check in earlier):
        patterns.variables |= {line.mentions[0].key: None for line in new}
        return {}
    offset = earlier[0][0] if earlier else source.buffer.line_start(replaced.start)
    directives = [each for line in new for each in blocks.directives("DAG", line)]
    return {Slot(offset, 0): directives} if directives else {}


def _is_for_an_alias(row: Row) -> bool:
    return bool(
        row.check and re.match(r"\s*[#!]?(?:\[\[\S+\]\]|[#!]\S+)\s*=\s*(?:affine_|[#!])", row.text[row.check.end :])
    )


def _variable_for(line: Line, text: str, check: Check, call: Call) -> str | None:
    """The variable in which a directive captures the name of the alias that a line defines."""
    if not check.variables or check.suffix == "NOT":
        return None
    variable = check.variables[0]
    if not variable.is_definition or text[check.end : variable.start].strip() != f"{line.text[0]}[[":
        return None
    if "enable-var-scope" in call.flags and variable.name[0] != "$":
        return None
    # Of a regular expression we know only that it matches something.
    edges = [edge for block in check.blocks for edge in block][1:]
    literals = [text[start:end] for start, end in zip(edges[::2], [*edges[1::2], len(text)], strict=True)]
    pattern = ".*".join(re.escape("".join(each.split())) for each in literals)
    return variable.name if re.match(pattern, "".join(line.text[line.mentions[0].end :].split())) else None
