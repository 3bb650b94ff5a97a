"""The regular expressions in FileCheck's patterns, which are POSIX's extended ones, and their form in Python."""

from __future__ import annotations

import re
import string
from functools import lru_cache
from typing import NamedTuple

_CLASSES = {
    "alnum": "A-Za-z0-9",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_WORD_EDGES = {"[[:<:]]": r"\b(?=\w)", "[[:>:]]": r"\b(?<=\w)"}
_REPETITION = re.compile(r"[*+?]|\{(?=\d)(?:(\d{1,9})(?:,(\d{1,9})?)?\})?")
_MEMBER = re.compile(r"\[:(?P<name>\w*)(?P<closed>:\])?|\[([.=])(?P<spelt>.+?)\3\]|.")
_MOST_REPEATS = 255
_DEEPEST = 50


class Invalid(Exception):
    """The message says why FileCheck refuses the expression."""


class Atom(NamedTuple):
    """One step of an expression, with its repetition."""

    start: int
    end: int
    python: str
    literal: str = ""
    """The character, if it stands for just that."""


@lru_cache(maxsize=1024)
def atoms_of(regex: str, is_python: bool = False) -> tuple[Atom, ...]:
    """Alternatives are one atom. Raises `Invalid`. PyPI's `filecheck` has Python's syntax, with POSIX's classes."""
    if is_python:
        return (Atom(0, len(regex), _from_python(regex)),)
    reader = _Reader(regex)
    atoms = reader.alternatives(0) if regex else []
    if reader.position < len(regex):
        raise Invalid("a ')' closes nothing")
    return tuple(atoms)


def _from_python(regex: str) -> str:
    for name, members in _CLASSES.items():
        regex = regex.replace(f"[:{name}:]", members)
    regex = re.sub(r"(?<!\\)\[\^(?!\])", r"[^\\n", regex)
    try:
        return re.compile(f"(?:{regex})").pattern
    except re.error as error:
        raise Invalid(error.msg) from None


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def alternatives(self, depth: int) -> list[Atom]:
        start, branches = self.position, [list[Atom]()]
        while (next_one := self.text[self.position : self.position + 1]) not in ("", ")"):
            if next_one == "|":
                self.position += 1
                branches.append([])
            else:
                branches[-1].append(self._atom(depth))
        if len(branches) == 1:
            return branches[0]
        if not all(branches):
            raise Invalid("an alternative is empty; write '(a)?' for '(a|)'")
        choices = "|".join("".join(atom.python for atom in branch) for branch in branches)
        return [Atom(start, self.position, f"(?:{choices})")]

    def _atom(self, depth: int) -> Atom:
        start, text = self.position, self.text
        if _REPETITION.match(text, start):
            raise Invalid(f"'{text[start]}' has nothing to repeat; write '\\{text[start]}' for the character")
        python, literal = self._step(depth)
        if not (repetition := _REPETITION.match(text, self.position)):
            return Atom(start, self.position, python, literal)
        self.position = repetition.end()
        counts = [int(each) for each in repetition.groups() if each]
        if repetition[0] == "{" or counts != sorted(counts) or max(counts, default=0) > _MOST_REPEATS:
            raise Invalid(f"a count is written '{{2}}' or '{{2,4}}', and goes up to {_MOST_REPEATS}")
        if text[start] == "^":
            raise Invalid("'^' can't be repeated")
        if again := _REPETITION.match(text, self.position):
            raise Invalid(f"'{again[0]}' can't follow '{repetition[0]}', since FileCheck has no lazy repetition")
        return Atom(
            start, self.position, (python if literal or text[start] in ".[" else f"(?:{python})") + repetition[0]
        )

    def _step(self, depth: int) -> tuple[str, str]:
        character = self.text[self.position]
        if edge := _WORD_EDGES.get(self.text[self.position : self.position + 7]):
            self.position += 7
            return f"(?:{edge})", ""
        self.position += 1
        if character == "(":
            if depth > _DEEPEST:
                raise Invalid("it is nested too deeply")
            inner = "".join(atom.python for atom in self.alternatives(depth + 1))
            self._take("a '(' is not closed; write '\\(' for the character")
            return f"(?:{inner})", ""
        if character == "[":
            return self._bracket(), ""
        if character in ".^$":
            return character, ""
        if character == "\\":
            character = self._take("it ends with a backslash")
        return re.escape(character), character

    def _bracket(self) -> str:
        """`[`, perhaps `^`, members and ranges, `]`. A backslash is a member like any other."""
        text = self.text
        is_negated = text.startswith("^", self.position)
        self.position += is_negated
        first, members = self.position, ""
        while self.position == first or not text.startswith("]", self.position):
            low, python = self._member()
            if low and text.startswith("-", self.position) and text[self.position + 1 : self.position + 2] != "]":
                self.position += 1
                high, _ = self._member()
                if high < low:
                    raise Invalid(f"the range '{low}-{high}' runs backwards; put a plain '-' last")
                python += f"-{re.escape(high)}"
            members += python
            if text.startswith("-", self.position) and text[self.position + 1 : self.position + 2] not in ("]", ""):
                raise Invalid("a '-' stands between two ranges; put a plain '-' last")
        self.position += 1
        return f"[^\\n{members}]" if is_negated else f"[{members}]"

    def _member(self) -> tuple[str, str]:
        """The character, unless it is a class; and its form in Python."""
        found = _MEMBER.match(self.text, self.position)
        if found is None:
            raise Invalid("a '[' is not closed; write '\\[' for the character")
        self.position = found.end()
        if found["name"] is None:
            character = (found["spelt"] or found[0])[0]
            return character, re.escape(character)
        if not found["closed"] or found["name"] not in _CLASSES:
            raise Invalid(f"there is no class '[:{found['name']}:]'")
        return "", _CLASSES[found["name"]]

    def _take(self, complaint: str) -> str:
        if self.position == len(self.text):
            raise Invalid(complaint)
        self.position += 1
        return self.text[self.position - 1]
