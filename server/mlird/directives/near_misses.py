"""Tells a comment that was meant to be a FileCheck directive from prose, and says what is wrong with it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.directives import codes
from mlird.directives.rows import Check, Fault, Fix
from mlird.text.regex import regex
from mlird.text.spelling import nearest

SUFFIXES = ("NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY")
SUFFIX = rf"{'|'.join(SUFFIXES)}|COUNT-0*[1-9]\d*"

_HEAD = regex(r"[/#]+[ \t]*+([A-Za-z][\w-]*+)(\{\w*\})?(:|[ \t]*+[:;]|[ \t]++[A-Z]{3,5}:)?", re.ASCII)
_SPLIT = regex(rf"(.+?)(?:-({SUFFIX}))?")
# As in `CHECK{LITERAL}-SAME:`.
_LATE_SUFFIX = regex(rf"-({SUFFIX}):")
_COUNT = regex(r"(?:([A-Z]+)[-_]?)?(\d+)")
# The usual ways to switch a directive off, and the usual tags of prose.
_ON_PURPOSE = regex(
    r"(?:^|[-_])(?:TODO|FIXME|XXX|DISABLED?|SKIP(?:PED)?|IGNORED?|OFF|BROKEN|DONT|NO|X|COM|RUN|NOTE|DO)(?:$|[-_])"
    r"|^(?:X+|NO|DONT)CHECK|CHECKX+(?:$|-)",
    re.IGNORECASE,
)
_PATTERN_SYNTAX = regex(r"\{\{|\[\[")
_CODE = regex(r"[%@^#!][\w\"]|[a-z]\.[a-z_]{2}|[{}=<>]|\w\(")
_RESULT = regex(r"\s*%\S+ = ")
_THREE_WORDS = regex(r"(?<!\S)[A-Za-z]++ [a-z]++ [a-z]++(?![\w.<(])")
_QUOTED = regex(r"`[^`]*`")
_ENGLISH = regex(
    r"(?<![^\s(])(?:the|a|an|is|are|was|that|this|these|it|its|we|here|below|above|lines?|directives?|should|must|"
    r"would|will|can|cannot|because|since|so|which|when|whether|only|and|or|but|of|has|have|does|do|prefix|tests?|"
    r"checks?|with|no|not|be|on|by)(?=[\s,;]|\.(?!\w)|$)",
    re.IGNORECASE,
)


def near_miss(text: str, comment: int, prefixes: Sequence[str]) -> Check | None:
    """For a line in which FileCheck finds no directive. One with no fault has a prefix that is not enabled."""
    head = _HEAD.match(text, comment)
    if head is None:
        return None
    word, ending, rest = head[1], head[3] or "", text[head.end() :]
    if head[2] and word in prefixes and (late := _LATE_SUFFIX.match(rest)):
        return _faulty(head, word, late[1], head.end() + late.end())
    if ending.strip() not in ("", ":", ";"):
        # As in `CHECK NEXT:`.
        if word in prefixes and ending.strip()[:-1] in SUFFIXES:
            return _faulty(head, word, ending.strip()[:-1], head.end())
        ending, rest = "", ending + rest
    if ending != ":":
        return _without_colon(head, ending, rest, prefixes)
    if _ON_PURPOSE.search(word) and not any(word.startswith(each) and _ON_PURPOSE.search(each) for each in prefixes):
        return None
    if (meant := _meant(word, prefixes)) and (_is_shouted(word) or meant[1] or _is_pattern(rest, strictly=True)):
        is_own_word = not meant[1] and sorted(word.upper()) != sorted(meant[0].upper())
        return None if is_own_word and not _is_pattern(rest) else _faulty(head, *meant, head.end())
    prefix, suffix = _split(word)
    is_related = "CHECK" in prefix or any(prefix.startswith(f"{each}-") for each in prefixes)
    if prefix.isupper() and (suffix or is_related or (_PATTERN_SYNTAX.search(rest) and _is_pattern(rest))):
        return Check(prefix, suffix, head.start(1), head.end(), is_live=False, is_literal=bool(head[2]))
    return None


def _is_shouted(word: str) -> bool:
    """`CHECk` is a slip of the shift key, but `Check` may start a sentence."""
    return not word[1:].islower()


def _without_colon(head: re.Match[str], ending: str, rest: str, prefixes: Sequence[str]) -> Check | None:
    prefix, suffix = (head[1], "") if head[1] in prefixes else _split(head[1])
    if prefix not in prefixes:
        return None
    # Sentences have single spaces, and patterns are often aligned.
    is_set_off = rest.startswith(("  ", "\t")) and bool(rest.strip())
    may_be_a_word = not suffix and "CHECK" not in prefix
    if ending.strip() == ":":
        is_meant = not may_be_a_word or _is_pattern(rest)
    else:
        is_meant = is_set_off or _is_pattern(rest, strictly=may_be_a_word) or (suffix == "EMPTY" and not rest.strip())
    if not is_meant:
        return None
    end = head.end() if ending else max(head.end(1), head.end(2))
    name = head[1] + (head[2] or "")
    fix = Fix("Add the colon" if not ending else f"Change to '{name}:'", head.start(1), end, f"{name}:")
    message = f"'{name}' must be followed directly by a colon, or it checks nothing"
    fault = Fault(codes.MISSING_COLON, message, head.start(1), end, (fix,))
    return Check(prefix, suffix, head.start(1), end, is_live=False, is_literal=bool(head[2]), faults=(fault,))


def _faulty(head: re.Match[str], prefix: str, suffix: str, end: int) -> Check:
    start = head.start(1)
    check = Check(prefix, suffix, start, end, is_live=False, is_literal=bool(head[2]))
    right = f"{check.name}{'{LITERAL}' if head[2] else ''}:"
    message = f"'{head.string[start:end]}' is not a directive; did you mean '{right}'?"
    check.faults = (Fault(codes.MISSPELT, message, start, end, (Fix(f"Change to '{right}'", start, end, right),)),)
    return check


def _split(word: str) -> tuple[str, str]:
    parts = _SPLIT.fullmatch(word)
    assert parts is not None
    return parts[1], parts[2] or ""


def _meant(word: str, prefixes: Sequence[str]) -> tuple[str, str] | None:
    """The enabled prefix and the suffix that a word is a slip for."""
    upper = word.upper()
    for prefix in sorted(prefixes, key=len, reverse=True):
        if upper.startswith(prefix.upper()):
            tail = upper[len(prefix) :].strip("-_")
            if (suffix := _meant_suffix(tail) if tail else "") is not None:
                return prefix, suffix
    prefix, suffix = _split(word)
    # Prefixes such as `GFX942` and `GFX950` differ on purpose.
    alike = [each for each in prefixes if re.findall(r"\d", each) == re.findall(r"\d", prefix)]
    found = nearest(prefix, [each for each in alike if len(each) > 3 or sorted(each) == sorted(prefix)], limit=1)
    return (found, suffix) if found else None


def _meant_suffix(tail: str) -> str | None:
    if tail in SUFFIXES:
        return tail
    if count := _COUNT.fullmatch(tail):
        is_count = count[1] and (count[1] == "COUNT" or nearest(count[1], ["COUNT"], limit=1))
        return f"COUNT-{max(int(count[2][:9]), 1)}" if is_count else None
    if "NOT" in (parts := tail.split("-")) and set(parts) <= set(SUFFIXES):
        return "NOT"
    return nearest(tail, SUFFIXES, limit=1) or next((each for each in SUFFIXES if sorted(each) == sorted(tail)), None)


def is_sentence(pattern: str) -> bool:
    """As a tool's messages are, and its IR is not."""
    return "error:" in pattern.lower() or bool(_THREE_WORDS.search(pattern) and _ENGLISH.search(pattern))


def _is_pattern(rest: str, *, strictly: bool = False) -> bool:
    """Whether text reads as a pattern and not as a sentence. `strictly`, it must also look like code."""
    rest = _QUOTED.sub(" the ", rest)
    if rest[:1] in ("", ",", ".", "'", ")", "/") or not rest.strip():
        return False
    english = len(_ENGLISH.findall(rest))
    if _PATTERN_SYNTAX.search(rest) or _RESULT.match(rest):
        return english < 2
    if english or rest.rstrip().endswith("."):
        return False
    if strictly:
        return bool(_CODE.search(" ".join(rest.split()[:1])))
    return bool(_CODE.search(rest)) or len(rest.split()) == 1
