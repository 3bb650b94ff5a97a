"""What a test's RUN lines say, as far as that can be known without the suite's configuration.

This only reads. To run a test, lit itself expands and parses the lines.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from mlird.directives.rows import Row
from mlird.text.regex import regex

FILECHECK = regex(r"(?:.*[/\\])?(?:FileCheck|filecheck)(?:-\d+)?(?:\.exe)?")

_PIPES = frozenset({"|", "|&"})
_SEPARATORS = _PIPES | {"||", "&&", ";"}
_REDIRECTION = regex(r"[<>&]+")
_STREAM_NUMBER = regex(r"(?<=\s)\d(?=[<>])")
_WRAPPER = regex(r"not|!|env|--crash|\w+=.*")
_DEFINITION = regex(r"(%\{[\w:-]+\})\s*=\s*(.*)")
_INNERMOST = r"%\{((?:(?!%if\s|%\}).)*)%\}"
_CONDITIONAL = regex(rf"%if\s[^%]*{_INNERMOST}(?:\s*%else\s*{_INNERMOST}|(?!\s*%else))")
# All but lit's own substitutions for paths.
_UNKNOWN = regex(r"%(?![/:]?[sStTp](?![\w-])|\{fs-sep\}|basename_t)[A-Za-z_{]|[$`]")
_OPTION = regex(r"--?([\w-]+)(?:=(.*))?", re.DOTALL)
_DEFINE_OPTION = regex(r"#?(?:%[^,]*,)?\s*(\$?\w+)\s*=(.*)")
_WITH_VALUE = frozenset(
    {"check-prefix", "check-prefixes", "comment-prefixes", "implicit-check-not", "input-file", "D"}
    | {"dump-input", "dump-input-context", "dump-input-filter"}
)
_PREFIX = regex(r"[A-Za-z0-9][\w-]*", re.ASCII)
_DISABLING = {"UNSUPPORTED": frozenset({"true", "*"}), "REQUIRES": frozenset({"false", "!true"})}
# By custom a word in capitals is one of the suite's substitutions, and no program.
_BARE_SUBSTITUTION = regex(r"[A-Z][A-Z0-9_-]+")
_LONGEST_COMMAND = 100_000


class Call(NamedTuple):
    """One run of FileCheck."""

    file: str
    """The one that holds its directives."""
    prefixes: tuple[str, ...]
    comment_prefixes: tuple[str, ...] = ("COM", "RUN")
    defines: tuple[tuple[str, str], ...] = ()
    """The name and the value of each `-D`."""
    flags: frozenset[str] = frozenset()
    """The names of its options."""
    excluded: tuple[str, ...] = ()
    """The patterns of `--implicit-check-not`."""
    is_python: bool = False
    """It is PyPI's `filecheck`, whose rules differ from LLVM's."""


class Command(NamedTuple):
    """One program of a RUN line, without the `not` and `env` before it and without redirections."""

    program: str
    arguments: tuple[str, ...]
    is_negated: bool
    is_piped: bool
    """It reads what another prints."""
    ends_pipeline: bool


@dataclass(slots=True)
class Script:
    lines: list[str] = field(default_factory=list)
    """Each RUN line with its continuations, and with what `DEFINE:` defines filled in."""
    commands: list[Command] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    """Those that take their directives from this file."""
    is_readable: bool = True
    """Each call of FileCheck that it names could be read, with all its options."""
    may_hide_calls: bool = False
    """It runs a script or a substitution of the suite's, which may call FileCheck with other prefixes."""
    always_fails: bool = False
    """It has `XFAIL: *`."""
    is_disabled: bool = False
    """It has `UNSUPPORTED: true` or `REQUIRES: false`, so lit never runs it."""

    @property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(prefix for call in self.calls for prefix in call.prefixes))

    @property
    def expects_failure(self) -> bool:
        """It has `XFAIL: *`, or a program reads it only under `not`: errors in the file are then its point."""
        negated = {each.program for each in self.commands if each.is_negated and not _is_filter(each.program)}
        accepting = {each.program for each in self.commands if not each.is_negated and "%s" in each.arguments}
        return self.always_fails or bool(negated - accepting)


def read_script(rows: Iterable[Row]) -> Script:
    script = Script()
    defined: dict[str, str] = {}
    for keyword, value in _joined(rows):
        if keyword == "RUN":
            script.lines.append(_expanded(value, defined))
        elif keyword == "XFAIL":
            script.always_fails |= "*" in map(str.strip, value.split(","))
        elif keyword in _DISABLING:
            script.is_disabled |= not _DISABLING[keyword].isdisjoint(map(str.strip, value.split(",")))
        elif keyword.endswith("DEFINE") and (definition := _DEFINITION.fullmatch(value)):
            defined[definition[1]] = definition[2]
    for line in script.lines:
        try:
            for variant in dict.fromkeys([_chosen(line, 1), _chosen(line, 2)]):
                script.commands += commands_of(variant)
        except ValueError:
            script.is_readable = False
    for command in script.commands:
        _add_call(script, command)
    script.is_readable &= bool(script.calls if script.may_hide_calls else script.commands)
    return script


def commands_of(line: str) -> Iterator[Command]:
    """Raises `ValueError` at an unclosed quote."""
    lexer = shlex.shlex(_STREAM_NUMBER.sub("", line), posix=True, punctuation_chars="|&;<>")
    lexer.whitespace_split, lexer.commenters = True, ""
    words: list[str] = []
    tokens, is_piped = iter([*lexer, ";"]), False
    for token in tokens:
        if token in _SEPARATORS:
            wrappers = list(takewhile(_WRAPPER.fullmatch, words))
            if rest := words[len(wrappers) :]:
                is_negated = not {"not", "!"}.isdisjoint(wrappers)
                yield Command(rest[0], tuple(rest[1:]), is_negated, is_piped, token not in _PIPES)
            words, is_piped = [], token in _PIPES
        elif _REDIRECTION.fullmatch(token):
            next(tokens, None)
        else:
            words.append(token)


def read_call(program: str, arguments: Sequence[str]) -> Call | None:
    """None if the arguments are not FileCheck's."""
    files: list[str] = []
    options: dict[str, list[str]] = {}
    pending = iter(arguments)
    for argument in pending:
        if argument.startswith("-D") and len(argument) > 2:
            options.setdefault("D", []).append(argument[2:].removeprefix("="))
        elif option := _OPTION.fullmatch(argument):
            value = next(pending, "") if option[2] is None and option[1] in _WITH_VALUE else option[2] or ""
            if value not in ("false", "0") or option[1] in _WITH_VALUE:
                options.setdefault(option[1], []).append(value)
        else:
            files.append(argument)

    def listed(*names: str) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(each for name in names for value in options.get(name, ()) for each in value.split(","))
        )

    prefixes, comments = listed("check-prefixes", "check-prefix"), listed("comment-prefixes")
    defines = [_DEFINE_OPTION.match(each) for each in options.get("D", ())]
    if len(files) != 1 or not all(map(_PREFIX.fullmatch, prefixes + comments)) or not all(defines):
        return None
    return Call(
        files[0],
        prefixes or ("CHECK",),
        comments or ("COM", "RUN"),
        tuple((each[1], each[2]) for each in defines if each),
        frozenset(options),
        tuple(options.get("implicit-check-not", ())),
        is_python=bool(re.search(r"filecheck[^/\\]*$", program)),
    )


def _add_call(script: Script, command: Command) -> None:
    if not FILECHECK.fullmatch(command.program):
        # A substitution or a script may stand for a call.
        is_named = any(
            "filecheck" in word.lower() or "check-prefix" in word for word in (command.program, *command.arguments)
        )
        script.is_readable &= not is_named
        script.may_hide_calls |= command.ends_pipeline and bool(
            _UNKNOWN.search(command.program) or _is_bare_substitution(command) or _runs_a_script(command)
        )
    elif (call := read_call(command.program, command.arguments)) and call.file in ("%s", "%/s"):
        script.calls += [] if call in script.calls else [call]
        script.is_readable &= not command.is_negated
    else:
        script.is_readable = False


def _is_filter(program: str) -> bool:
    return bool(FILECHECK.fullmatch(program)) or program in ("grep", "diff", "cmp", "test", "ls")


def _is_bare_substitution(command: Command) -> bool:
    """A program with no argument would have nothing to test."""
    return bool(_BARE_SUBSTITUTION.fullmatch(command.program)) or not (command.arguments or command.is_piped)


def _runs_a_script(command: Command) -> bool:
    return any(word.endswith((".sh", ".py")) for word in (command.program, *command.arguments[:1]))


def _joined(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    """lit's directives up to `END.`, each with the lines that continue it."""
    name, value = "", ""
    for row in rows:
        if row.keyword is None:
            continue
        if value.endswith("\\") and row.keyword.name == name:
            value = value[:-1] + row.text[row.keyword.end :].rstrip()
            continue
        if name:
            yield name, value
        name, value = row.keyword.name, row.value
        if name == "END":
            return
    if name:
        yield name, value


def _expanded(line: str, defined: dict[str, str]) -> str:
    # The newest comes first, so that it may use the older ones.
    for name, value in reversed(defined.items()):
        if len(line) + line.count(name) * len(value) < _LONGEST_COMMAND:
            line = line.replace(name, value)
    return line


def _chosen(line: str, branch: int) -> str:
    """With the first or the second branch of each `%if`."""
    count = 1
    while count:
        line, count = _CONDITIONAL.subn(lambda found: found[branch] or "", line)
    return line
