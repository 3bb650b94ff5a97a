"""Reads the pattern of a FileCheck directive: its regular expressions, its variables and its faults."""

from __future__ import annotations

import re

from mlird.directives import codes
from mlird.directives.regexes import Invalid, atoms_of
from mlird.directives.rows import Check, Fault, Fix, Variable
from mlird.text.regex import regex

NAME = r"\$?[A-Za-z_]\w*+"

# Of three brackets, the first is text.
_OPENING = regex(r"\{\{|\[\[(?!\[)")
_OPENING_IN_PYTHON = regex(r"\{\{|\[\[(?=\$?[#A-Za-z_])")
_SIMPLE_VARIABLE = regex(rf"\[\[({NAME})(?:(:)[^\[\]\\]*+)?\]\]", re.ASCII)
_VARIABLE = regex(rf"({NAME})(?:(:)|$)", re.ASCII)
_BRACKET = regex(r"\\.|[\[\]]")
_NUMERIC_FORMAT = regex(r"\s*%[^,]*,")
_NUMERIC_NAME = regex(rf"(?<![\w@$])({NAME})\s*+(?!\()(:)?", re.ASCII)
_QUOTED_IN_REGEX = regex(r"\\.|\[\^?\]?[^\]]*\]|\{\d+(?:,\d*)?\}")
_RUNS_ON = regex(r"[^{}]+\}(?=.*(?:\{\{|%\[\[))")
_HALF_CLOSED_VARIABLE = regex(rf"\[\[#?{NAME}(?::.*)?\]", re.ASCII)


def read_pattern(check: Check, text: str) -> None:
    """Fills in the variables, blocks and faults of a directive on the line `text`."""
    variables: list[Variable] = []
    blocks: list[tuple[int, int]] = []
    fault = _emptiness(check, text)
    position = len(text) if check.is_literal else check.end
    while opening := (_OPENING_IN_PYTHON if check.is_python else _OPENING).search(text, position):
        start = opening.start()
        if simple := _SIMPLE_VARIABLE.match(text, start):
            variables.append(Variable(simple[1], start + 2, bool(simple[2])))
            position, found = simple.end(), None
        elif opening[0] == "{{":
            position, found = _regex(text, start)
        else:
            position, found = _substitution(text, start, variables)
        blocks.append((start, position))
        fault = fault or found or (None if check.is_python else _invalid_regex(text, start, position))
    check.variables, check.blocks = tuple(variables), tuple(blocks)
    if check.is_live and (fault := fault or _variable_in_label(check)):
        check.faults = (fault,)


def regex_in(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the regular expression of a block is. A use of a variable has none, nor has a numeric block."""
    if text.startswith("{{", start):
        return start + 2, end - 2
    named = _VARIABLE.match(text, start + 2, end - 2)
    return (named.end(), end - 2) if named and named[2] else None


def _invalid_regex(text: str, start: int, end: int) -> Fault | None:
    try:
        if text.startswith("{{}}", start):
            raise Invalid("it is empty")
        if span := regex_in(text, start, end):
            atoms_of(text[span[0] : span[1]])
    except Invalid as cause:
        return Fault(codes.INVALID_REGEX, f"FileCheck refuses this regular expression: {cause}", start, end)
    return None


def _emptiness(check: Check, text: str) -> Fault | None:
    is_empty = not text[check.end :].strip(" \t")
    if is_empty == (check.suffix == "EMPTY"):
        return None
    if is_empty:
        fixes = (
            Fix(f"Change to '{check.prefix}-EMPTY:'", check.start, check.end, f"{check.prefix}-EMPTY:"),
            Fix("Remove the directive", len(text[: check.start].rstrip(" \t")), len(text), ""),
        )
        return Fault(codes.EMPTY_PATTERN, f"'{check.name}:' has no pattern", check.start, check.end, fixes)
    fix = Fix(f"Change to '{check.prefix}-NEXT:'", check.start, check.end, f"{check.prefix}-NEXT:")
    return Fault(codes.EMPTY_PATTERN, f"'{check.name}:' takes no pattern", check.start, check.end, (fix,))


def _variable_in_label(check: Check) -> Fault | None:
    if check.suffix != "LABEL" or check.is_python:
        return None
    # FileCheck lets a label define a numeric variable.
    found = next((each for each in check.variables if not (each.is_numeric and each.is_definition)), None)
    if found is None:
        return None
    fix = Fix(f"Change to '{check.prefix}:'", check.start, check.end, f"{check.prefix}:")
    message = f"a label can't hold a variable; move '{found.name}' to a '{check.prefix}-SAME:' line"
    return Fault(codes.LABEL_VARIABLE, message, found.start, found.end, (fix,))


def _regex(text: str, start: int) -> tuple[int, Fault | None]:
    """`{{` regex `}}`. Returns where it ends."""
    closing = text.find("}}", start + 2)
    body = text[start + 2 : closing if closing >= 0 else None]
    if closing >= 0 and "}" not in body:
        return closing + 2, None
    bare = _QUOTED_IN_REGEX.sub(
        lambda quoted: "[[".ljust(len(quoted[0])) if quoted[0][:2] == "[[" else " " * len(quoted[0]), body
    )
    # In `{{.*} x {{.*}}` the first expression takes the end of the second.
    if closing >= 0 and not _RUNS_ON.match(bare):
        return closing + 2, None
    message = "this '{{' is not closed by '}}'"
    if (brace := bare.find("}")) >= 0:
        end = start + 3 + brace
        return end, Fault(codes.UNCLOSED, message, start, end, (Fix("Add the missing '}'", end, end, "}"),))
    fix = Fix("Match '{{' as text", start, start + 2, r"{{\{\{}}")
    return start + 2, Fault(codes.UNCLOSED, message, start, start + 2, (fix,))


def _substitution(text: str, start: int, variables: list[Variable]) -> tuple[int, Fault | None]:
    """`[[NAME]]`, `[[NAME:regex]]`, `[[@LINE+1]]` or `[[#%format,NAME:expression]]`. Returns where it ends."""
    closing = _closing_bracket(text, start + 2)
    as_text = Fix("Match '[[' as text", start, start + 2, r"{{\[\[}}")
    if not text.startswith("]]", closing):
        end, fixes = start + 2, (as_text,)
        if _HALF_CLOSED_VARIABLE.fullmatch(text, start, closing + 1):
            end, fixes = closing + 1, (Fix("Add the missing ']'", closing, closing, "]"),)
            if meant := _VARIABLE.match(text, start + 2, closing):
                variables.append(Variable(meant[1], meant.start(), bool(meant[2])))
        return end, Fault(codes.UNCLOSED, "this '[[' starts a variable, and is not closed by ']]'", start, end, fixes)
    if text[start + 2] == "#":
        form = _NUMERIC_FORMAT.match(text, start + 3, closing)
        is_only_format = not form and text[start + 3 : closing].lstrip().startswith("%")
        names = () if is_only_format else _NUMERIC_NAME.finditer(text, form.end() if form else start + 3, closing)
        found = [Variable(each[1], each.start(), bool(each[2]), is_numeric=True) for each in names]
        # In `[[#N:N+1]]` the use means the earlier `N`.
        variables += sorted(found, key=lambda each: each.is_definition)
    elif named := _VARIABLE.match(text, start + 2, closing):
        variables.append(Variable(named[1], named.start(), bool(named[2])))
    elif not text.startswith("@LINE", start + 2):
        message = "FileCheck reads '[[' as the start of a variable, and this is none"
        return start + 2, Fault(codes.INVALID_VARIABLE, message, start, closing + 2, (as_text,))
    return closing + 2, None


def _closing_bracket(text: str, start: int) -> int:
    """The first `]` that closes no bracket after `start`, or else the end of the line."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += {"[": 1, "]": -1}.get(bracket[0], 0)
        if depth < 0:
            return bracket.start()
    return len(text)
