"""The faults of a test's FileCheck directives: those of single lines, and those that take more than one line to see."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mlird.directives import codes
from mlird.directives.rows import Check, Fault, Fix, Row
from mlird.directives.script import Call, Script
from mlird.directives.slips import dead_expectation, dead_marker, dead_run_line
from mlird.directives.variables import Checks, Place, bindings, visible_at
from mlird.text.plurals import counted
from mlird.text.regex import regex
from mlird.text.spelling import nearest

RowFault = tuple[int, Fault]

_PREFIX_OPTION = regex(r"check-prefix(?:es)?[=\s]+[\"']?([\w,-]+)")
_MOST_SUGGESTIONS = 10


def lint(script: Script, rows: Sequence[Row]) -> list[RowFault]:
    checks = [row.check for row in rows]
    found = [(index, check.faults[0]) for index, check in enumerate(checks) if check and check.faults]
    found += [*_inactive_prefixes(script, rows), *_unused_prefixes(script, rows), *_undefined_variables(script, checks)]
    found += [fault for call in script.calls if not call.is_python for fault in _without_previous(call, checks)]
    return list(dict.fromkeys(found))


def slips(script: Script, rows: Sequence[Row], starts: Sequence[int]) -> Iterator[RowFault]:
    """The comments that miss being read by lit or by the tool. These need no knowledge of FileCheck's calls."""
    is_split = any("split-input-file" in line and "split-input-file=" not in line for line in script.lines)
    for index, row in enumerate(rows):
        if row.check and row.check.is_live:
            continue
        fault = dead_run_line(row) or dead_expectation(row)
        if is_split and (marker := dead_marker(row)) and not _underlines(rows, starts, index):
            fault = marker
        if fault:
            yield index, fault


def _underlines(rows: Sequence[Row], starts: Sequence[int], index: int) -> bool:
    """Whether prose stands on the line above."""
    above = rows[index - 1]
    is_next = starts[index] - starts[index - 1] - len(above.text) in (1, 2)
    return index > 0 and is_next and above.comment == 0 and not (above.check or above.keyword or above.expectations)


def _inactive_prefixes(script: Script, rows: Sequence[Row]) -> Iterator[RowFault]:
    dead = [(index, check) for index, row in enumerate(rows) if (check := row.check) and not check.is_live]
    counts = Counter(check.prefix for _, check in dead if not check.faults)
    if not counts or script.may_hide_calls:
        return
    # A RUN line that is switched off explains its prefixes.
    parked = [row.text for row in rows if not row.check and not row.keyword]
    for text in parked:
        for names in _PREFIX_OPTION.findall(text) or (["CHECK"] if "FileCheck %s" in text else []):
            counts -= Counter(dict.fromkeys(names.split(","), len(rows)))
    for index, check in dead:
        if not check.faults and (count := counts.pop(check.prefix, 0)):
            cause = f"enables the prefix '{check.prefix}'" if script.calls else "calls FileCheck"
            effect = "this line checks" if count == 1 else f"{counted(count, 'directive')} check"
            end = check.start + len(check.prefix)
            fixes = tuple(Fix(f"Change to '{each}'", check.start, end, each) for each in script.prefixes[:5])
            yield (
                index,
                Fault(codes.INACTIVE_PREFIX, f"no RUN line {cause}, so {effect} nothing", check.start, end, fixes),
            )


def _unused_prefixes(script: Script, rows: Sequence[Row]) -> Iterator[RowFault]:
    used = {row.check.prefix for row in rows if row.check}
    for call in script.calls:
        unused = [prefix for prefix in call.prefixes if prefix not in used]
        is_default = call.flags.isdisjoint({"check-prefix", "check-prefixes"})
        if is_default and "implicit-check-not" in call.flags:
            continue
        if not (call.is_python or "allow-unused-prefixes" in call.flags) or len(unused) == len(call.prefixes):
            for prefix in unused:
                yield from _at_prefix(rows, prefix, is_default)


def _at_prefix(rows: Sequence[Row], prefix: str, is_default: bool) -> Iterator[RowFault]:
    written = "(?i:FileCheck)(?!.*check-prefix)" if is_default else rf"(?<=[=,\s\"']){re.escape(prefix)}(?![\w-])"
    for index, row in enumerate(rows):
        if row.keyword and (found := re.compile(written).search(row.text, row.keyword.end)):
            start, end = found.span()
            fixes: tuple[Fix, ...] = ()
            if "," in (row.text[start - 1], row.text[end : end + 1]):
                cut = (start - 1, end) if row.text[start - 1] == "," else (start, end + 1)
                fixes = (Fix(f"Remove the prefix '{prefix}'", *cut, ""),)
            yield index, Fault(codes.UNUSED_PREFIX, f"no directive has the prefix '{prefix}'", start, end, fixes)
            return


def _without_previous(call: Call, checks: Checks) -> Iterator[RowFault]:
    for index, check in enumerate(checks):
        if check is None or (check.is_live and (check.prefix not in call.prefixes or check.suffix in ("NOT", "DAG"))):
            continue
        if check.is_live and check.suffix in ("NEXT", "SAME", "EMPTY"):
            fix = Fix(f"Change to '{check.prefix}:'", check.start, check.start + len(check.name), check.prefix)
            message = f"'{check.name}:' needs a '{check.prefix}:' or '{check.prefix}-LABEL:' before it"
            yield (
                index,
                Fault(codes.NO_PREVIOUS, message, check.start, check.end, () if check.suffix == "EMPTY" else (fix,)),
            )
        return


def _undefined_variables(script: Script, checks: Checks) -> Iterator[RowFault]:
    """The first use of each name."""
    first: dict[str, tuple[Place, Call]] = {}
    for call in script.calls:
        given = dict(call.defines)
        for use, definition in bindings(call, checks):
            if definition is None and use.variable.name not in given and _is_sound(checks[use.row]):
                first.setdefault(use.variable.name, (use, call))
    if not first:
        return
    # A dead line has its own warning, which explains what it fails to define.
    lost = {
        each.name for check in checks if check and not check.is_live for each in check.variables if each.is_definition
    }
    for count, (name, ((row, variable), call)) in enumerate(first.items()):
        if name in lost:
            continue
        message, fixes = f"the variable '{name}' is not defined", []
        if "enable-var-scope" in call.flags and name[0] != "$":
            message += " since the last label"
        if count < _MOST_SUGGESTIONS:
            known = [each.variable.name for each in visible_at(script, checks, row, variable.start)]
            if guess := nearest(name, known[:200]):
                message += f"; did you mean '{guess}'?"
                fixes.append(Fix(f"Change to '{guess}'", variable.start, variable.end, guess))
        if not variable.is_numeric:
            fixes.append(Fix(f"Define '{name}' here", variable.end, variable.end, ":.+"))
        yield row, Fault(codes.UNDEFINED_VARIABLE, message, variable.start, variable.end, tuple(fixes))


def _is_sound(check: Check | None) -> bool:
    return check is not None and check.is_live and not check.faults
