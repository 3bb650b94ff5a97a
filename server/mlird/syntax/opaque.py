"""Text in brackets whose syntax we don't know."""

from __future__ import annotations

import re

from mlird.ir.form import MarkKind
from mlird.skeleton.patterns import BARE_ID, BLANK, OPEN_STRING, SLASHES, STATEMENT_START, STRING, SUFFIX_ID
from mlird.syntax.aliases import INLINE_WEIGHT, AliasScope
from mlird.syntax.scanner import CLOSERS, ParseError, Scanner
from mlird.text.regex import regex

_BODY_TOKEN = regex(rf"->|[][(){{}}<>\n@]|[#!]{SUFFIX_ID}<?|{OPEN_STRING}|{SLASHES}")
_TIDY_SPACE = r" (?<![(\[{<] )(?![\s/)\]}>]|\Z)"
_BODY_PART = regex(rf'(?=["\s/#!])(?:({STRING})|(?!{_TIDY_SPACE})((?:\s|{SLASHES}\n)++)|[#!]{SUFFIX_ID}(?!<))')
_BRACKET = regex(r"->|[][(){}<>]")
_NEEDS_TIDYING = regex(r"[#!/\t\r\n]|  ")
_NEXT_TOKEN = regex(BLANK)
_SYMBOL_START = regex(rf"@(?:{BARE_ID}|{STRING})")


def balanced(p: Scanner, aliases: AliasScope) -> str:
    """Reads from an opening bracket to its partner, noting the aliases and symbols between. Gives tidied text."""
    text, start = p.text, p.pos
    position, open_brackets = start, list[int]()
    while match := _BODY_TOKEN.search(text, position):
        token, position = match[0], match.end()
        if token[0] in "#!":
            _note_name_in_body(p, aliases, match)
        if token[-1] in CLOSERS and token[0] not in '"/':
            open_brackets.append(position - 1)
        elif token in ")]}>":
            if token == CLOSERS[text[open_brackets[-1]]]:
                open_brackets.pop()
            elif token != ">":  # As in the `>=` of an integer set.
                break
            if not open_brackets:
                p.advance(position)
                return tidied(p, aliases, start, position)
        elif token == "@" and _SYMBOL_START.match(text, position - 1):
            p.pos = position - 1
            p.symbol_ref()
            position = p.end
        elif token.startswith("//") and _closes(token, len(open_brackets)):
            position = match.start() + 2  # MLIR looks for the end of a body with no regard for comments.
        elif token == "\n" and _op_with_results_at(p, position):
            break
    p.pos = position if match else len(text)
    opener = text[open_brackets[-1]]
    raise ParseError(open_brackets[-1], open_brackets[-1] + 1, f"this '{opener}' has no '{CLOSERS[opener]}'")


def tidied(p: Scanner, aliases: AliasScope, start: int, end: int) -> str:
    """Text that has been read, on one line and with its aliases expanded."""
    text = p.text[start:end]
    return _BODY_PART.sub(lambda part: _tidy_part(aliases, part), text) if _NEEDS_TIDYING.search(text) else text


def _tidy_part(aliases: AliasScope, match: re.Match[str]) -> str:
    if match[2]:
        before, after = match.string[match.start() - 1], match.string[match.end() : match.end() + 1]
        return "" if before in CLOSERS or after in ")]}>" else " "
    alias = None if match[1] else aliases.get(match[0])
    return alias.value.text if alias and alias.weight <= INLINE_WEIGHT else match[0]


def _op_with_results_at(p: Scanner, line_start: int) -> bool:
    position = _NEXT_TOKEN.match(p.text, line_start).end()  # type: ignore[union-attr]
    return p.text.startswith("%", position) and STATEMENT_START.match(p.text, position) is not None


def _note_name_in_body(p: Scanner, aliases: AliasScope, match: re.Match[str]) -> None:
    name = match[0].rstrip("<")
    if "." in name:
        p.mark(MarkKind.DIALECT_NAME, match.start(), match.start() + len(name), name)
    elif name == match[0]:
        p.mark(MarkKind.ALIAS, *match.span(), name)
        if (alias := aliases.get(name)) and alias.weight <= INLINE_WEIGHT:
            aliases.weight_used += alias.weight


def _closes(text: str, open_brackets: int) -> bool:
    for bracket in _BRACKET.findall(text):
        open_brackets += 0 if bracket == "->" else 1 if bracket in CLOSERS else -1
        if not open_brackets:
            return True
    return False
