"""Reports for a CI service, made from the records of the JSON report: GitHub's annotations, and SARIF."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from mlird import __version__
from mlird.text.printable import printable
from mlird.text.regex import regex

_Record = Mapping[str, Any]

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_GITHUB_PLACE = {"line": "line", "endLine": "endLine", "column": "col", "endColumn": "endColumn"}
# SARIF reads `{0}` as a placeholder, and `[text](target)` as a link.
_IN_SARIF = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": r"\\"})
_INSIDE_COMMAND_MARK = regex(r"(?<=:)(?=:)|(?<=##)(?=\[)")
_SARIF_PLACE = {"line": "startLine", "column": "startColumn", "endLine": "endLine", "endColumn": "endColumn"}


class WithoutCommands(io.TextIOBase):
    """GitHub obeys commands on standard error too. This stream parts their marks, `::` and the older `##[`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(_INSIDE_COMMAND_MARK.sub(" ", text))
        return len(text)


def as_annotation(record: _Record) -> str:
    """One line of a GitHub workflow's output, for a diagnostic, a notice or a failure."""
    properties = {"file": _from_here(record["file"]).as_posix()} if "file" in record else {}
    # GitHub takes columns only within one line.
    has_columns = record.get("endLine", record.get("line")) == record.get("line")
    keys = [key for key in _GITHUB_PLACE if key in record and (has_columns or "olumn" not in key)]
    properties |= {_GITHUB_PLACE[key]: str(record[key]) for key in keys}
    properties["title"] = f"mlird {record.get('code', '')}".rstrip()
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    notes = [f"line {note['line']}: {note['message']}" for note in record.get("related", ())]
    message = "\n".join([record["message"], *notes]).translate(_IN_MESSAGE)
    return printable(f"::{_level(record, 'notice')} {listed}::{message}") + "\n"


def as_sarif(diagnostics: Sequence[_Record], troubles: Sequence[_Record], *, has_run: bool) -> dict[str, Any]:
    """A log of version 2.1.0. `troubles` are the notices and the failures."""
    rules = [{"id": code} for code in sorted({record["code"] for record in diagnostics})]
    invocation = {"executionSuccessful": has_run, "toolExecutionNotifications": list(map(_message, troubles))}
    run = {
        "tool": {"driver": {"name": "mlird", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": list(map(_result, diagnostics)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(record: _Record) -> dict[str, Any]:
    related = [
        {"id": number, "message": _text(note), **_location(record["file"], note)}
        for number, note in enumerate(record["related"])
    ]
    return {"ruleId": record["code"], **_message(record), "relatedLocations": related}


def _message(record: _Record) -> dict[str, Any]:
    locations = [_location(record["file"], record)] if "file" in record else []
    return {"level": _level(record, "note"), "message": _text(record), "locations": locations}


def _text(record: _Record) -> dict[str, str]:
    return {"text": record["message"].translate(_IN_SARIF)}


def _location(name: str, place: _Record) -> dict[str, Any]:
    path = _from_here(name)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {theirs: place[ours] for ours, theirs in _SARIF_PLACE.items() if ours in place}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}} | ({"region": region} if region else {})}


def _level(record: _Record, lowest: str) -> str:
    severity: str = record.get("severity", "error")
    return severity if severity in ("error", "warning") else lowest


def _from_here(name: str) -> Path:
    """The services match files by their paths in the checkout, where the command is taken to run."""
    path = Path(os.path.abspath(name))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
