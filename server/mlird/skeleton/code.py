"""Tells code from the comments, strings and locations in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from mlird.skeleton.patterns import ALIAS_USE, NAME, NOT_CODE, OPEN_STRING, SUFFIX_ID
from mlird.text.regex import regex

Span = tuple[int, int]

_BEFORE_COMMENT: Final = regex(rf"{OPEN_STRING}|[#!]{SUFFIX_ID}<|->|[<>]|(?<![a-z]:)//")
_ANGLE: Final = regex(r"->|[<>]")
_MAY_BE_COMMENT: Final = regex(r"//[^\r\n]*+")
_IN_LOCATION: Final = r'\s*+(?:[#"]|unknown|callsite|fused)'
_LOCATION: Final = regex(rf"{OPEN_STRING}|(?<![\w.$@%#!^-])loc[ \t]*+(\()(?={_IN_LOCATION})")
_LAST_ALIAS: Final = regex(r"[^\s=,\[<(:] loc\(#\w++\)")
_PARENTHESIS: Final = regex(rf"{OPEN_STRING}|[()]")
_NAME_IN_CODE: Final = regex(rf"{OPEN_STRING}|({NAME})")
_ALIAS_IN_CODE: Final = regex(rf"{OPEN_STRING}|({ALIAS_USE})")
_STRING: Final = regex(OPEN_STRING)
_AROUND_STRING: Final = regex(f"({OPEN_STRING})")
_NEEDLESS_BLANK: Final = regex(r" (?:(?![\w$])|(?<![\w$] ))")
_BEFORE_ATTRIBUTE: Final = ("=", ",", "[", "<", "(", ":")


def comment_start(line: str) -> int:
    """Its length if it has no comment. Slashes start none where the `<...>` of a dialect closes behind them."""
    first = line.find("//")
    if first < 0:
        return len(line)
    if line.find('"', 0, first) < 0 and line.find("<", 0, first) < 0 and not line.endswith(":", 0, first):
        return first
    depth = 0
    for match in _BEFORE_COMMENT.finditer(line):
        token = match[0]
        if token == "//":
            if not (depth and _closes(line, match.end(), depth)):
                return match.start()
        elif token[0] in "#!" or (depth and token == "<"):
            depth += 1
        elif depth and token == ">":
            depth -= 1
    return len(line)


def _closes(line: str, start: int, depth: int) -> bool:
    for token in _ANGLE.findall(line, start):
        depth += (token == "<") - (token == ">")
        if not depth:
            return True
    return False


def comments(text: str) -> Iterator[Span]:
    """In whole lines."""
    for match in _MAY_BE_COMMENT.finditer(text):
        start = text.rfind("\n", 0, match.start()) + 1
        found = start + comment_start(text[start : match.end()])
        if found < match.end():
            yield found, match.end()


def without_comments(text: str) -> str:
    """Each is replaced by as many blanks."""
    return with_blanks(text, comments(text)) if "//" in text else text


def without_strings(code: str) -> str:
    """Each keeps its length and its quotes."""
    return _STRING.sub(_emptied, code) if '"' in code else code


def _emptied(string: re.Match[str]) -> str:
    return '"'.ljust(len(string[0]) - 1) + '"' * (len(string[0]) > 1)


def squeezed(code: str) -> str:
    """With a blank only between two words."""
    if '"' not in code:
        return _NEEDLESS_BLANK.sub("", " ".join(code.split()))
    parts = _AROUND_STRING.split(code)
    parts[::2] = [_NEEDLESS_BLANK.sub("", " ".join(each.split())) for each in parts[::2]]
    return "".join(parts)


def with_blanks(text: str, spans: Iterable[Span]) -> str:
    """Blanks out the spans, which are in order, but for their line breaks."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], "\n".join([" " * len(line) for line in text[start:end].split("\n")])]
        position = end
    return "".join([*parts, text[position:]])


def locations(code: str) -> Iterator[Span]:
    """Each `loc(...)` that follows an op or an argument, in text without comments. Any other is an attribute."""
    position = 0
    while found := _LOCATION.search(code, position):
        position = found.end()
        if found[1] is None:
            continue
        depth = 1
        for token in _PARENTHESIS.finditer(code, position):
            depth += (token[0] == "(") - (token[0] == ")")
            if not depth:
                position = token.end()
                break
        else:
            return
        if not code[max(found.start() - 40, 0) : found.start()].rstrip().endswith(_BEFORE_ATTRIBUTE):
            yield found.start(), position


def without_locations(code: str) -> str:
    """Each goes with the blanks before it."""
    if "loc" not in code:
        return code
    if (last := code.rfind(" loc(#")) == code.find("loc") - 1 >= 0 and _LAST_ALIAS.fullmatch(code, max(last - 1, 0)):
        return code[:last]
    parts, position = [], 0
    for start, end in locations(code):
        parts.append(code[position:start].rstrip(" \t"))
        position = end
    return "".join([*parts, code[position:]])


def with_names(code: str, replace: Callable[[str], str]) -> str:
    """With other names for its values and blocks."""
    return _NAME_IN_CODE.sub(lambda found: replace(found[1]) if found[1] else found[0], code)


def with_aliases(code: str, replace: Callable[[str], str]) -> str:
    if "#" not in code and "!" not in code:
        return code
    return _ALIAS_IN_CODE.sub(lambda found: replace(found[1]) if found[1] else found[0], code)


def aliases_in(code: str) -> list[str]:
    return [name for name in _ALIAS_IN_CODE.findall(code) if name] if "#" in code or "!" in code else []


def brace_balance(text: str) -> int:
    """Opening less closing braces in whole lines of text."""
    if "{" not in text and "}" not in text:
        return 0
    code = NOT_CODE.sub(_unless_unclosed, text) if '"' in text or "//" in text else text
    return code.count("{") - code.count("}")


def _unless_unclosed(match: re.Match[str]) -> str:
    """The parser reads on after a stray quote, so the braces behind one count."""
    text, (start, end) = match.string, match.span()
    return match[0] if text[start] == '"' and (end - start == 1 or text[end - 1] != '"') else ""


def left_out(text: str, spans: Iterable[Span]) -> str:
    """With a comment line of the same length for each span. Nothing is skipped faster."""
    parts, position = [], 0
    for start, end in spans:
        size = end - start
        parts += [text[position:start], "\n//".ljust(size - 1) + "\n" if size > 3 else " " * size]
        position = end
    return "".join([*parts, text[position:]])
