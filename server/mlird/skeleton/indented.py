"""The ops of a compiler's output by their lines alone, to cut a few of them out of a great many."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Final

from mlird.skeleton.aliases import Aliases
from mlird.skeleton.code import Span
from mlird.skeleton.patterns import VALUE_NAME

_NONE: Final = -1
_LONGEST_KEPT_WHOLE: Final = 30


class IndentedOps:
    """An op is named by its first line, counted from the start of the span."""

    def __init__(self, text: str, span: Span, aliases: Aliases) -> None:
        self.lines = text[span[0] : span[1]].removesuffix("\n").split("\n")
        self._span, self._aliases = span, aliases
        self._parents = [_NONE] * len(self.lines)
        self._owners: dict[int, int] = {}
        """For each line that ends a region of an op, or is a label in one, that op."""
        self._tails: dict[int, list[int]] = {}
        self._labels: dict[int, list[int]] = {}
        self._nest()

    def op_at(self, line: int) -> int:
        return self._owners.get(line, line)

    def location(self, op: int) -> str:
        """Without aliases. Empty if it is unknown."""
        _, found, rest = self.lines[self._last(op)].rpartition(" loc(")
        location = self._aliases.expand(rest[:-1]) if found and rest.endswith(")") else ""
        return "" if location == "unknown" else location

    def with_word(self, word: str) -> list[int]:
        return [number for number, line in enumerate(self.lines) if word in line and number not in self._owners]

    def located(self) -> Iterator[tuple[int, str]]:
        return ((op, self.location(op)) for op in range(len(self.lines)) if op not in self._owners)

    def users(self, op: int) -> list[int]:
        results, parent = self._results(self.lines[op]), self._parents[op]
        following = range(op + 1, self._last(parent) if parent != _NONE else op)
        hits = (number for name in results for number in following if name in self.lines[number])
        return [self.op_at(each) for each in hits if not set(results).isdisjoint(VALUE_NAME.findall(self.lines[each]))]

    def excerpt(self, ops: Iterable[int]) -> list[Span]:
        """These ops, those around them, and those that define their operands, with little of what else they hold."""
        chosen = set(ops)
        for op in self._with_parents(chosen):
            chosen.update(self._definers(op))
        kept = set[int]()
        for op in self._with_parents(chosen):
            tails, last = self._tails.get(op, []), self._last(op)
            is_whole = op in chosen and (last - op < _LONGEST_KEPT_WHOLE or not self.lines[op].endswith("{"))
            kept.update(range(op, last + 1) if is_whole and op else (op, *tails))
            kept.update(each + 1 for each in (op, *tails) if self._is_label_of(each + 1, op))
            labels = self._labels.get(self._parents[op], [])
            kept.update(labels[max(index := bisect_left(labels, op), 1) - 1 : index])
        spans: list[Span] = []
        for line in sorted(kept):
            start, end = self._starts[line], min(self._starts[line + 1], self._span[1])
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        return spans

    def _nest(self) -> None:
        parents, owners = self._parents, self._owners
        stack: list[tuple[int, int]] = []
        depth, op = -2, _NONE
        for number, line in enumerate(self.lines):
            code = line.lstrip()
            indent = len(line) - len(code) if code else depth + 2
            while indent < depth:
                depth, op = stack.pop()
            # Some ops go on with ` cond {` or ` reducer(...) {`, one column further in.
            if indent == depth + 1 or (indent == depth and code[0] in "})]^"):
                owners[number] = op
                (self._labels if code[0] == "^" else self._tails).setdefault(op, []).append(number)
                continue
            if indent > depth:
                stack.append((depth, op))
            parents[number], depth, op = stack[-1][1], indent, number

    def _last(self, op: int) -> int:
        return self._tails[op][-1] if op in self._tails else op

    def _is_label_of(self, line: int, op: int) -> bool:
        return self._owners.get(line) == op and self.lines[line].lstrip().startswith("^")

    def _with_parents(self, ops: Iterable[int]) -> set[int]:
        found = set[int]()
        for op in ops:
            while op != _NONE and op not in found:
                found.add(op)
                op = self._parents[op]
        return found

    def _definers(self, op: int) -> Iterator[int]:
        for name in VALUE_NAME.findall(self.lines[op]):
            lines = self._definitions.get(name, [])
            index = bisect_left(lines, op + 1)
            # The name of an argument may also be that of a result in an earlier region.
            if index and self._last(self._parents[lines[index - 1]]) >= op:
                yield lines[index - 1]

    @staticmethod
    def _results(line: str) -> list[str]:
        results = line.partition(" = ")[0].lstrip()
        if not results.startswith("%"):
            return []
        return VALUE_NAME.findall(results) if ":" in results or "," in results else [results]

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines):
            for name in self._results(line):
                found.setdefault(name, []).append(number)
        return found

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines], initial=self._span[0]))
