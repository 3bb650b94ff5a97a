"""An MLIR file's tree and diagnostics, kept up to date under edits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from mlird.directives import expectations
from mlird.directives.table import Directives
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Role, Unit, start_of
from mlird.sema import advice, distinct, unused
from mlird.sema.checker import Checker, dialect_of
from mlird.sema.log_messages import log_messages
from mlird.sema.problems import Problem
from mlird.sema.recheck import recheck
from mlird.sema.report import locate
from mlird.sema.trials import Trials
from mlird.syntax import logs
from mlird.syntax.alias_users import AliasUsers
from mlird.syntax.damage import Damage, damage_of
from mlird.syntax.markers import MARKER, Splitting, splitting_of
from mlird.syntax.reparse import Reparser
from mlird.syntax.units import brace_balance, parse_units, with_line_feeds
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity

Pause = Callable[[float], None]

_MOST_FADED = 100
_MOST_STRETCHES = 50
_PARSING_SHARE = 0.7


@dataclass(slots=True)
class Stats:
    """What the last refresh cost."""

    parsed_ops: int = 0
    checked_ops: int = 0


class MlirAnalysis:
    def __init__(self, buffer: Buffer, registry: Registry, verbatim: bool = False) -> None:
        self.buffer = buffer
        self.registry = registry
        self.directives = Directives(buffer)
        self.units: list[Unit] = []
        """Empty until the first refresh."""
        self.stats = Stats()
        self.changed: list[tuple[int, int]] = []
        """The stretches of text whose structure or meaning the last refresh may have changed."""
        self._verbatim = verbatim
        self._checkers: dict[Unit, Checker] = {}
        self._unused: dict[Unit, list[Problem]] = {}
        self._damage: Damage | None = None
        self._splitting = Splitting()
        self._markers_changed = False
        self._log_changed = False
        """An edit may have moved the border between IR and log text."""
        self._log_messages: dict[Unit, list[Diagnostic]] = {}
        """From the unit's start."""
        self._has_distinct = False

    def edit(self, start: int, end: int, text: str) -> None:
        """Changes the buffer, and notes what `refresh` must read again."""
        buffer, damage = self.buffer, damage_of(self.buffer, start, end, text)
        first, last, growth = damage.start, damage.end, damage.growth
        before = buffer.slice(first, last) if self.units else ""
        buffer.replace(start, end, text)
        self.directives.edit(start, end, len(text))
        if not self.units:
            return
        after = buffer.slice(first, last + growth)
        self._markers_changed = self._markers_changed or bool(MARKER.search(before) or MARKER.search(after))
        self._log_changed = self._log_changed or self._may_move_log(first, before, after)
        self._has_distinct = self._has_distinct or distinct.WORD in after
        damage = replace(damage, braces=brace_balance(after) - brace_balance(before))
        self._damage = self._damage.then(damage) if self._damage else damage

    def refresh(self, pause: Pause | None = None) -> None:
        """`pause` is told now and then how much of long work is done. If it raises, the next refresh starts afresh."""
        damage, self._damage, self.changed = self._damage, None, []
        before, self._splitting = self._splitting, splitting_of(self.directives.script)
        try:
            if not self.units or before != self._splitting:
                self.stats = Stats()
                self._read_units(0, len(self.units), 0, len(self.buffer), pause)
            elif damage is not None:
                self.stats = Stats()
                self._repair(damage, pause)
        except BaseException:
            self.units, self._checkers, self._unused, self._log_messages = [], {}, {}, {}
            raise
        finally:
            self._markers_changed = self._log_changed = False

    def unit_at(self, offset: int) -> Unit:
        return self.units[self._index_at(offset)]

    def op_at(self, offset: int) -> Op:
        """The innermost op, label or alias definition that touches the offset; else the root of its unit."""
        return self.unit_at(offset).op_at(offset)

    def trials(self, op: Op) -> Trials:
        return Trials(self.buffer, self.registry, self.unit_at(op.offset), op)

    def diagnostics(self) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        faded: list[Problem] = []
        hinted: set[str] = set()
        for unit in self.units:
            checker = self._checkers[unit]
            if unit.role is Role.LOG:
                found += [each.moved(unit.start) for each in self._log_messages[unit]]
            if unit.role is Role.FRAGMENT:
                continue
            problems = [problem for problems in checker.problems.values() for problem in problems]
            if problems := problems + self._clashes_in(unit):
                found += self._faults(unit, problems)
            for dialect in checker.unknown_dialects.keys() - hinted:
                hinted.add(dialect)
                found += self._unknown_dialect_hint(unit, dialect)
            if len(faded) < _MOST_FADED and unit.root.width <= unused.LARGEST_UNIT:
                if unit not in self._unused:
                    self._unused[unit] = list(unused.find_unused(unit))
                faded += self._unused[unit]
        found = self._with_advice(found) + locate(self.buffer, faded[:_MOST_FADED], {})
        found += self.directives.diagnostics()
        return sorted(found, key=lambda each: (each.start, each.end, each.code))

    def _with_advice(self, found: list[Diagnostic]) -> list[Diagnostic]:
        errors = (n for n, each in enumerate(found) if each.severity is Severity.ERROR and each.code in advice.ADVISED)
        for index in list(islice(errors, advice.MOST_ADVISED)):
            found[index] = advice.advised(self.trials(self.op_at(found[index].start)), found[index])
        return found

    def _index_at(self, offset: int) -> int:
        return max(bisect_right(self.units, offset, key=start_of) - 1, 0)

    def _may_move_log(self, start: int, before: str, after: str) -> bool:
        if self._damage is None and self.unit_at(start).role is Role.SOURCE:
            return logs.has_log(after, 0, len(after))
        return logs.may_shape_output(before) or logs.may_shape_output(after)

    def _repair(self, damage: Damage, pause: Pause | None) -> None:
        units, index, last = self.units, self._index_at(damage.start), self._index_at(damage.end)
        is_local = index == last and units[index].is_mlir and not self._markers_changed
        # Where log text starts and ends depends on all that stands between two markers.
        first, after = self._opening_index(index), last + 1
        if self._markers_changed:
            first = self._opening_index(max(first - 1, 0))
        while after < len(units) and units[after].continues:
            after += 1
        start = units[first].start
        end = units[after].start + damage.growth if after < len(units) else len(self.buffer)
        if is_local and self._log_changed:
            is_local = self._has_same_parts(first, index, after, end, damage.growth)
        repaired = is_local and self._repair_unit(units[index], damage, pause)
        for later in units[last + 1 :]:
            later.root.start += damage.growth
        if not repaired:
            self._read_units(0 if start == 0 else first, after, start, end, pause)

    def _opening_index(self, index: int) -> int:
        while self.units[index].continues:
            index -= 1
        return index

    def _has_same_parts(self, first: int, edited: int, after: int, end: int, growth: int) -> bool:
        start = self.units[first].start
        text = with_line_feeds(self.buffer.slice(start, end))
        parts = (part for part in self._splitting.parts(text, self._is_banner_at(end)) if part.end)
        rows = enumerate(self.units[first:after], first)
        old = [(unit.start - start + growth * (index > edited), unit.role, unit.banner) for index, unit in rows]
        return old == [(part.start, part.role, part.banner) for part in parts]

    def _is_banner_at(self, offset: int) -> bool:
        marker = MARKER.match(self.buffer.slice(offset, self.buffer.line_end(offset)))
        return bool(marker and marker["banner"])

    def _repair_unit(self, unit: Unit, damage: Damage, pause: Pause | None) -> bool:
        """False if the whole unit must be read again."""
        size, checker = max(len(self.buffer), 1), self._checkers[unit]
        progress = pause and (lambda position: pause(_PARSING_SHARE * position / size))
        self._unused.pop(unit, None)
        users = AliasUsers(unit, self.buffer, damage)
        for each in users:
            reparser = Reparser(unit, self.buffer, self.registry, each, progress)
            change = reparser.run()
            self.stats.parsed_ops += reparser.statements_read
            if change is None or not users.follow(change, checker.ops_with("undefined-alias")):
                return False
            self._prepare(checker, pause)
            self._note_changed(recheck(checker, self.buffer, change))
            self.stats.checked_ops += checker.ops_checked
            if progress and each is not damage:
                progress(each.start)
        return True

    def _note_changed(self, stretches: list[tuple[int, int]]) -> None:
        self.changed += stretches
        if len(self.changed) > _MOST_STRETCHES:
            self.changed = [(min(self.changed)[0], max(end for _, end in self.changed))]

    def _read_units(self, first: int, last: int, start: int, end: int, pause: Pause | None) -> None:
        """Replaces `units[first:last]` by those of the text between two offsets."""
        for old in self.units[first:last]:
            del self._checkers[old]
            self._unused.pop(old, None)
            self._log_messages.pop(old, None)
        self.changed.append((start, end))
        text, size = self.buffer.slice(start, end), max(len(self.buffer), 1)
        self._has_distinct = self._has_distinct or distinct.WORD in text
        progress = pause and (lambda position: pause(_PARSING_SHARE * position / size))
        units = []
        reading = self.registry, self._splitting, start, progress, self._verbatim, self._is_banner_at(end)
        for unit, statements in parse_units(text, *reading):
            units.append(unit)
            if unit.role is Role.LOG:
                messages = log_messages(self.buffer, unit.start, unit.end)
                self._log_messages[unit] = [each.moved(-unit.start) for each in messages]
            self.stats.parsed_ops += statements
            if progress and len(units) > 1:
                progress(unit.end)
        del text
        self.units[first:last] = units
        for unit in units:
            checker = self._checkers[unit] = Checker(unit)
            self._prepare(checker, pause)
            if checker.progress and len(units) > 1:
                checker.progress(unit.root)
            checker.add_region(unit.root.regions[0])
            self.stats.checked_ops += checker.ops_checked

    def _prepare(self, checker: Checker, pause: Pause | None) -> None:
        scale = (1 - _PARSING_SHARE) / max(len(self.buffer), 1)
        checker.ops_checked = 0
        checker.progress = pause and (lambda op: pause(_PARSING_SHARE + scale * op.offset))

    def _clashes_in(self, unit: Unit) -> list[Problem]:
        if not self._has_distinct or unit.banner or unit.root.width > unused.LARGEST_UNIT:
            return []
        return list(distinct.find_clashes(unit))

    def _faults(self, unit: Unit, problems: list[Problem]) -> list[Diagnostic]:
        buffer = self.buffer
        found = locate(buffer, problems, self._checkers[unit].suggestions)
        if self._splitting.joins_files:
            found = [each for each in found if not self._is_in_other_part(each, unit)]
        lines = expectations.expected_lines(self.directives, unit.start, unit.end)
        if not lines:
            return found
        return [self._as_expected(each) if self._is_expected(each, lines) else each for each in found]

    def _is_in_other_part(self, diagnostic: Diagnostic, unit: Unit) -> bool:
        if diagnostic.code not in ("undefined-symbol", "undefined-alias"):
            return False
        name = re.compile(rf"{re.escape(self.buffer.slice(diagnostic.start, diagnostic.end))}(?![\w$.])")
        return any(not unit.start <= start < unit.end for start, _ in self.buffer.finditer(name))

    def _is_expected(self, diagnostic: Diagnostic, lines: set[int]) -> bool:
        """MLIR may blame another line of the same op, or the function or the definition that the fault concerns."""
        if diagnostic.severity is not Severity.ERROR:
            return False
        line_of = self.buffer.line_of
        op = self.op_at(diagnostic.start)
        if expectations.NO_LINE in lines and self._has_no_location(op):
            return True
        start = op.offset if op.block else diagnostic.start
        end = start + min((region.start for region in op.regions if region.width), default=op.width)
        places = [diagnostic.start, *(related.start for related in diagnostic.related)]
        return not lines.isdisjoint([*map(line_of, places), *range(line_of(start), line_of(end) + 1)])

    def _has_no_location(self, op: Op) -> bool:
        alias = self.unit_at(op.offset).aliases.get(op.form.location or "")
        return op.form.location == "unknown" or (alias is not None and alias.value.text == "loc(unknown)")

    def _as_expected(self, diagnostic: Diagnostic) -> Diagnostic:
        """Our wording is not MLIR's, so whether it is the very error that the comment quotes is left open."""
        return replace(diagnostic, severity=Severity.HINT, message=f"an error is expected here: {diagnostic.message}")

    def _unknown_dialect_hint(self, unit: Unit, dialect: str) -> list[Diagnostic]:
        if not dialect or dialect in self.registry.loaders:
            return []
        for start, end in self.buffer.finditer(re.compile(re.escape(f"{dialect}.")), unit.start, unit.end):
            op = unit.op_at(start)
            if op.block and dialect_of(op.form) == dialect and op.span()[0] + op.form.generic == start:
                message = f"mlird has no definitions for the '{dialect}' dialect, so its ops are not verified"
                return [Diagnostic(start, end - 1, "unknown-dialect", message, Severity.HINT)]
        return []
