"""The lexical patterns of MLIR that more than one module needs."""

import re
from typing import Final

from mlird.text.regex import regex

BLANK: Final = r"[ \t\r\n\0\ufeff]*+(?://[^\n]*+[ \t\r\n\0]*+)*+"
BARE_ID: Final = r"[A-Za-z_][A-Za-z0-9_$.]*+"
DOTTED_ID: Final = r"[A-Za-z_][A-Za-z0-9_$]*+\.[A-Za-z0-9_$.]++"
SUFFIX_ID: Final = r"(?:[0-9]++|[A-Za-z_$.-][A-Za-z0-9_$.-]*+)"
"""What follows `%`, `^`, `#` or `!`."""
STRING: Final = r'"(?:[^"\\\r\n]++|\\[^\r\n])*+"'
OPEN_STRING: Final = r'"(?:[^"\\\r\n]++|\\[^\r\n]?)*+"?'
"""A string, which ends with its line if it is not closed."""

COMMENT: Final = r"//(?<![a-z]://)[^\r\n]*+"
"""Not the rest of a URL, which may stand bare in the `<...>` of a dialect's type or attribute."""

SLASHES: Final = r"//[^\n]*+"
"""A comment where no URL can stand."""

SYMBOL: Final = rf"(?:[\w$.-]++|{STRING})"
"""What follows `@`."""
COLOUR: Final = r"\x1b\[[0-9;]*+[mK]"

VISIBILITIES: Final = ("public", "private", "nested")

_RESULT = rf"%{SUFFIX_ID}(?:[ \t]*+:[ \t]*+[0-9]++)?+"
_RESULTS_ON_LINE = rf"{_RESULT}(?:[ \t]*+,[ \t]*+{_RESULT})*+"
# The bound keeps a long list of operands, one on each line, from being scanned to its end from every line.
RESULTS: Final = rf"{_RESULTS_ON_LINE}(?:{BLANK},{BLANK}{_RESULTS_ON_LINE}){{0,100}}+{BLANK}={BLANK}"
GENERIC_NAME: Final = r'"[^"\n]{1,200}+"[ \t]*+\('
LABEL: Final = rf"\^{SUFFIX_ID}[ \t]*+(?::|\({BLANK}(?:%{SUFFIX_ID}[ \t]*+:|\)[ \t]*+:))"

STATEMENT_START: Final = regex(
    rf"{RESULTS}(?:{GENERIC_NAME}|(?!true\b|false\b){BARE_ID})"
    rf"|{GENERIC_NAME}|(?:{DOTTED_ID}|return\b)(?![ \t]*+[=,])|[#!]{SUFFIX_ID}[ \t]*+=|\{{-#"
)
"""Text at the start of a line that can only begin a new op or alias, and never continue one."""

NAME: Final = rf"[%^]{SUFFIX_ID}"
"""Of a value or a block."""
ALIAS_USE: Final = r"[#!][A-Za-z_](?:[\w$]++|-(?!>))*+(?![.<])"
ALIAS_NAME: Final = regex(rf"[#!]{SUFFIX_ID}")
LABEL_START: Final = regex(LABEL)
VALUE_NAME: Final = regex(rf"(%{SUFFIX_ID})")
NOT_CODE: Final = regex(rf"{OPEN_STRING}|{COMMENT}")
"""Strings and comments."""

_ESCAPE = regex(rb"\\([0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


def unescape(contents: str) -> str:
    """The value of a string literal; raises ValueError for an unknown escape."""
    if "\\" not in contents:
        return contents
    data = contents.encode("utf-8", "surrogatepass")
    data = _ESCAPE.sub(lambda match: _ESCAPES.get(match[1]) or bytes.fromhex(match[1].decode().ljust(2, "?")), data)
    return data.decode("utf-8", "surrogateescape")
