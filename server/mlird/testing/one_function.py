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


def rows_of(source: Source, function: Function, others: Sequence[Function], chunk: Span) -> Span:
    """Where a function's directives stand. A label that names it or a neighbour decides; else they are above it."""
    start = max((each.end for each in others if each.end <= function.start), default=chunk.start)
    end = min((each.start for each in others if each.start >= function.end), default=chunk.end)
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
        first = next((base for base, _, is_named in below if is_named), _top_of_comments(source, function.start, start))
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


def _top_of_comments(source: Source, offset: int, limit: int) -> int:
    """Of those right above a line, unless they go on from the function before, which ends at `limit`."""
    buffer, top = source.buffer, source.buffer.line_start(offset)
    for base, row in reversed(list(source.directives.between(limit, top))):
        is_adjacent = buffer.line_of(base) + 1 == buffer.line_of(top)
        if not is_adjacent or row.text[: row.comment].strip() or row.keyword or _is_for_an_alias(row):
            break
        top = base
    follows_function = buffer.line_start(limit) < limit and buffer.line_of(limit) + 1 >= buffer.line_of(top)
    return offset if follows_function else top


def blocks_of(
    blocks: Blocks, source: Source, call: Call, function: Function, replaced: Span, names_aliases: bool
) -> dict[Slot, list[Directive]]:
    """Empty if the output lacks the function."""
    pair = next(each for each in blocks.pairs() if function.start < each.source.end)
    for result, original in blocks.matches(pair):
        if original and original.start == function.start:
            aliases = _aliases(blocks, source, call, pair, result, replaced, names_aliases)
            return aliases | {Slot(source.buffer.line_start(function.start), 1): blocks.of_function(result, original)}
    return {}


def _aliases(
    blocks: Blocks, source: Source, call: Call, pair: Pair, result: Function, replaced: Span, names_aliases: bool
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
            found = ((row, check) for _, row, check in earlier if _captures(line, row.text, check, call))
            if definer := next(found, None):
                row, variable = definer[0], definer[1].variables[0]
                patterns.variables[key] = variable.name
                if row.text[variable.start - len("#[[")] != line.text[0]:
                    patterns.with_sigil.add(variable.name)
            else:
                new.insert(0, line)
                needed |= {each.key for each in line.mentions}
    # Directives for aliases that are matched in order leave no safe place for another.
    if not names_aliases or any(check.suffix != "DAG" and _is_for_an_alias(row) for _, row, check in earlier):
        patterns.variables |= {line.mentions[0].key: None for line in new}
        return {}
    offset = earlier[0][0] if earlier else source.buffer.line_start(replaced.start)
    directives = [each for line in new for each in blocks.directives("DAG", line)]
    return {Slot(offset, 0): directives} if directives else {}


def _is_for_an_alias(row: Row) -> bool:
    return bool(
        row.check and re.match(r"\s*[#!]?(?:\[\[\S+\]\]|[#!]\S+)\s*=\s*(?:affine_|[#!])", row.text[row.check.end :])
    )


def _captures(line: Line, text: str, check: Check, call: Call) -> bool:
    """Whether a directive's first variable is the name of the alias that a line defines."""
    if not check.variables or check.suffix == "NOT":
        return False
    variable = check.variables[0]
    if not variable.is_definition or text[check.end : variable.start].strip() not in (f"{line.text[0]}[[", "[["):
        return False
    if "enable-var-scope" in call.flags and variable.name[0] != "$":
        return False
    # Of a regular expression we know only that it matches something.
    edges = [edge for block in check.blocks for edge in block][1:]
    literals = [text[start:end] for start, end in zip(edges[::2], [*edges[1::2], len(text)], strict=True)]
    pattern = ".*".join(re.escape("".join(each.split())) for each in literals)
    return "=" in pattern and bool(re.match(pattern, "".join(line.text[line.mentions[0].end :].split())))
