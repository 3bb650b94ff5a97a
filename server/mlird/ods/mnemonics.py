"""Finds the string in a `def` that gives an op, a type or an attribute its name."""

from __future__ import annotations

import re

from mlird.text.diagnostics import Refusal
from mlird.text.edits import TextEdit
from mlird.text.regex import regex

_TOKEN = regex(r'"(?:[^"\\\n]|\\.)*+"|\[\{.*?\}\]|//[^\n]*|/\*.*?\*/|\w++|\S', re.DOTALL)
_FIELDS = ("mnemonic", "opName")


def mnemonic_edit(text: str, record: str, old: str, new: str) -> TextEdit:
    """Raises `Refusal` unless one string is clearly the one."""
    strings = _naming_strings(text, record)
    fitting = [each for each in strings if each[0][1:-1] == old]
    # A class may put the same words before the names of all its ops.
    fitting = fitting or [each for each in strings if old.endswith((f".{each[0][1:-1]}", f"_{each[0][1:-1]}"))]
    if len(fitting) != 1:
        cause = f'has the string "{old}" more than once' if fitting else f'does not spell out "{old}"'
        raise Refusal(f"'def {record}' {cause}, so mlird can't tell what gives it its name")
    [string] = fitting
    prefix = old.removesuffix(string[0][1:-1])
    if not new.startswith(prefix) or new == prefix:
        raise Refusal(f"the class of 'def {record}' starts each name with '{prefix}', so the new one must too")
    return TextEdit(string.start() + 1, string.end() - 1, new.removeprefix(prefix))


def _naming_strings(text: str, record: str) -> list[re.Match[str]]:
    """Those of the `let` that sets the name, or else those among the arguments of the record's classes."""
    tokens = [each for each in _TOKEN.finditer(text) if not each[0].startswith(("//", "/*"))]
    words = [each[0] for each in tokens]
    starts = [index for index in range(len(words)) if words[index : index + 3] == ["def", record, ":"]]
    if len(starts) != 1:
        raise Refusal(f"'{record}' has no 'def' of its own, so mlird can't tell what gives it its name")
    arguments, depth, is_in_body = [], 0, False
    for index, word in enumerate(words[starts[0] :], starts[0]):
        is_in_body = is_in_body or (word == "{" and not depth)
        depth += (word in "([{<") - (word in ")]}>")
        if not depth and word in ";}":
            break
        if word[0] != '"' or depth != 1:
            continue
        if not is_in_body:
            arguments.append(tokens[index])
        elif words[index - 1] == "=" and words[index - 2] in _FIELDS:
            return [tokens[index]]
    return arguments
