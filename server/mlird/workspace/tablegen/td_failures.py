"""Tells a `.td` file's own mistakes from what only follows from an include file that was not found."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import Any

from mlird.ods.salvage import Failure
from mlird.text.diagnostics import Severity
from mlird.text.regex import regex
from mlird.text.spelling import nearest
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.notices import TABLEGEN, Notice
from mlird.workspace.tablegen.planning import Plan

_MISSING_INCLUDE = regex(r"[Cc]ould not find include file '(.*)'")
_UNDEFINED = regex(r"(?:Variable not defined:|Couldn't find (?:multi)?class) '(\w+)'")
_DEFINED = regex(rb"\b(?:def|defvar|class|multiclass)\s+(\w+)")
_MOST_NAMES = 5


class Damage(IntEnum):
    NONE = 0
    MISSING_INCLUDE = 1
    ERROR = 2


def judge_import(folder: str, answer: dict[str, Any] | None, plan: Plan) -> tuple[Damage, list[Notice]]:
    """`answer` is that of `worker.import_folder`."""
    if answer is None:
        return Damage.ERROR, [Notice(TABLEGEN, f"mlird failed while importing the .td files in {folder}")]
    notices = [
        notice
        for path, failures in answer["failures"].items()
        for notice in _notices(path, [Failure(**each) for each in failures], plan)
    ]
    has_error = any(notice.severity is Severity.ERROR for notice in notices)
    damage = Damage.ERROR if has_error else Damage.MISSING_INCLUDE if notices else Damage.NONE
    formats = [Failure(**each) for each in answer["format_failures"]]
    return damage, notices + [_notice(each, plan) for each in formats if not plan.graph.source(each.path).is_lit_test]


def _notices(path: str, failures: Sequence[Failure], plan: Plan) -> Iterator[Notice]:
    """Of the includes that are missing, and of the first mistake. What fails after that may be its consequence."""
    texts = (plan.graph.source(file).text for file in plan.graph.closure(path))
    defined = {name.decode() for text in texts for name in _DEFINED.findall(text)}
    includes: list[tuple[Failure, str]] = []
    lacking: dict[str, None] = {}
    mistakes = []
    for failure in failures:
        undefined = _UNDEFINED.match(failure.message)
        guess = nearest(undefined[1], defined, 1) if undefined and undefined[1] not in defined else None
        if missing := _MISSING_INCLUDE.match(failure.message):
            includes.append((failure, missing[1]))
        elif not (undefined and includes) or guess:
            mistakes.append(
                replace(failure, message=f"{failure.message}; did you mean '{guess}'?") if guess else failure
            )
        elif undefined[1] not in defined:
            lacking[f"'{undefined[1]}'"] = None
    names = ", ".join([*lacking][:_MOST_NAMES]) + ", …" * (len(lacking) > _MOST_NAMES)
    for failure, name in includes:
        message = f"'{name}' was not found; add the folder that holds it to 'includes' in {CONFIG_NAME}"
        message += f". Until then, the definitions that need {names} are left out" if lacking else ""
        yield _notice(replace(failure, message=message), plan, Severity.WARNING)
    for failure in mistakes[:1]:
        if plan.is_upstream(failure.path) and not plan.is_upstream(os.path.dirname(path) + os.sep):
            hint = "in MLIR's own file: llvm-tblgen or the project may be for another version"
            failure = replace(failure, message=f"{failure.message} ({hint})")
        yield _notice(failure, plan)


def _notice(failure: Failure, plan: Plan, severity: Severity = Severity.ERROR) -> Notice:
    line = b"".join(plan.graph.source(failure.path).text.split(b"\n")[failure.line :][:1]).rstrip(b"\r")
    column, text = len(line[: failure.column].decode(errors="replace")), line.decode(errors="replace")
    return Notice(TABLEGEN, failure.message, severity, Path(failure.path), failure.line, column, text)
