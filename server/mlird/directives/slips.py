"""Comments that were meant for lit or for the `*-opt` tool, and that it does not read."""

from __future__ import annotations

import re

from mlird.directives import codes
from mlird.directives.rows import Fault, Fix, Row
from mlird.skeleton.chunks import DASHES
from mlird.text.regex import regex
from mlird.text.spelling import nearest

_RUN = regex(r"[/#]+[ \t]*+(?P<slip>(?P<word>[RrUuNn]{3})(?:[ \t]*+[:;])?)[ \t]++(?P<command>.*)")
_COMMAND = regex(r"(?:[%|]|[\w./-]++ +(?:[-<%]|[\w./-]++ +[-<%])).*?(?:%[st]\b|\\$)|%\S+ |\S+ +%[st]\b")
_EXPECTATION = regex(r"(?<![\w-])([A-Za-z]+[-_ ][A-Za-z]+?)([-_]re)?(?=:?[ \t]*+(?:@[ \t]*+[-+\w]++[ \t]*+)?\{\{)")
_EXPECTATIONS = [f"expected-{kind}" for kind in ("error", "warning", "note", "remark")]
_SHORT_MARKER = regex(r"//(?: -{3,4}|-{4,6}| {2,}-{5})(?=[ \t]*$)")


def dead_run_line(row: Row) -> Fault | None:
    found = _RUN.match(row.text, max(row.comment, 0))
    if not found or row.keyword or sorted(found["word"].upper()) != sorted("RUN"):
        return None
    # `Run: acme-opt %s` tells a reader what to do.
    if not found["word"].isupper() and (not found["slip"].endswith(":") or "| FileCheck" not in found["command"]):
        return None
    if not _COMMAND.match(found["command"]):
        return None
    if found["word"] == "RUN":
        code, message = codes.MISSING_COLON, "'RUN' must be followed directly by a colon, or lit does not run this line"
    else:
        code, message = codes.MISSPELT, f"lit does not run this line; did you mean 'RUN:' for '{found['slip']}'?"
    return _fault(code, message, *found.span("slip"), "RUN:")


def dead_expectation(row: Row) -> Fault | None:
    if row.comment < 0 or row.expectations or "{{" not in row.text:
        return None
    found = _EXPECTATION.search(row.text, row.comment)
    if not found or row.text[row.comment : found.start()].strip("/# \t"):
        return None
    word = re.sub("[_ ]", "-", found[1].lower())
    if not (meant := word if word in _EXPECTATIONS else nearest(word, _EXPECTATIONS, limit=2)):
        return None
    right = meant + "-re" * bool(found[2])
    return _fault(codes.MISSPELT, f"'{found[0]}' expects nothing; did you mean '{right}'?", *found.span(), right)


def dead_marker(row: Row) -> Fault | None:
    found = _SHORT_MARKER.match(row.text)
    if not found:
        return None
    message = f"'{found[0]}' does not split the file; did you mean '{DASHES}'?"
    return _fault(codes.MISSPELT, message, *found.span(), DASHES)


def _fault(code: str, message: str, start: int, end: int, right: str) -> Fault:
    return Fault(code, message, start, end, (Fix(f"Change to '{right}'", start, end, right),))
