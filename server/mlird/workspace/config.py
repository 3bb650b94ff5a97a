"""Reads `mlird.toml`. Its keys are public: add to them, but never rename one or change what it means."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mlird.text.diagnostics import Severity
from mlird.text.regex import regex
from mlird.text.spelling import nearest
from mlird.workspace.notices import CONFIG, MISSING_TOOL, OPT_TOOL, OPT_TOOL_FAILED, Notice

CONFIG_NAME = "mlird.toml"

_SEVERITIES: dict[str, Severity | None] = {each.name.lower(): each for each in Severity} | {"off": None}
_TOML_PLACE = regex(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


class Config(NamedTuple):
    """Paths are absolute, and patterns are expanded."""

    td_files: tuple[str, ...] | None = None
    """None if they are to be searched for."""
    td_exclude: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """Patterns as they are written: a command matches them against its files, and need not search for more."""
    indent: str | None = None
    """One level of indentation. None if each file keeps its own."""
    includes: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    tblgen: str = ""
    opt_tool: str = ""
    opt_arguments: tuple[str, ...] = ("--split-input-file", "--allow-unregistered-dialect")
    opt_timeout: float = 10
    build_folder: str = ""
    test_timeout: float = 60
    test_memory: float = 4096
    filecheck_options: tuple[str, ...] | None = None
    """None if they are to be looked for in the project's files."""
    severity: Mapping[str, Severity | None] = {}
    """None turns a code off."""


def read_config(root: Path) -> tuple[Config | None, list[Notice]]:
    """A wrong value gives way to its default. None if the file can't be read at all."""
    path = root / CONFIG_NAME
    if not os.path.isfile(path):
        return Config(), []
    import tomllib

    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        return None, [Notice(CONFIG, f"can't be read as UTF-8 text: {error}", Severity.ERROR, path)]
    reader = _Reader(path, text)
    try:
        return reader.config(tomllib.loads(text)), reader.notices
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = _TOML_PLACE.search(str(error))
        line, column = (int(place[1]) - 1, int(place[2]) - 1) if place and place[1] else (text.rstrip().count("\n"), 0)
        reader.report_at(line, column, f"this is not TOML: {_TOML_PLACE.sub('', str(error))}", Severity.ERROR)
        return None, reader.notices


def notice_on(root: Path, key: str, word: str, message: str) -> Notice:
    """A warning on a key of the file, or on a word in its value."""
    path = root / CONFIG_NAME
    reader = _Reader(path, path.read_text("utf-8-sig", "replace") if os.path.isfile(path) else "")
    reader.warn(message, key, word)
    return reader.notices[0]


def absolute(name: str, root: Path) -> str:
    return os.path.normpath(root / os.path.expanduser(name))


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.notices: list[Notice] = []

    def config(self, table: dict[str, Any]) -> Config:
        readers: dict[str, Callable[[str, Any], Any]] = {
            "td-files": self._td_files,
            "td-exclude": self._excluded,
            "exclude": self._strings,
            "indent": self._indent,
            "includes": self._folders,
            "without": self._strings,
            "tblgen": self._string,
            "opt-tool": self._string,
            "opt-arguments": self._strings,
            "opt-timeout": self._seconds,
            "build-folder": self._string,
            "test-timeout": self._seconds,
            "test-memory": self._megabytes,
            "filecheck-options": self._strings,
            "severity": self._severities,
        }
        values = {}
        for key, value in table.items():
            if key not in readers:
                # Only a warning, since a later release may know it.
                self.warn(f"there is no key '{key}'{_guess(key, readers)}", key)
            elif (found := readers[key](key, value)) is not None:
                values[key.replace("-", "_")] = found
        return Config(**values)

    def _string(self, key: str, value: Any) -> str | None:
        if _is_text(value):
            return str(value)
        self._expected(key, "a string", value)
        return None

    def _strings(self, key: str, value: Any) -> tuple[str, ...] | None:
        if isinstance(value, list) and all(map(_is_text, value)):
            return tuple(value)
        self._expected(key, "a list of strings", value)
        return None

    def _seconds(self, key: str, value: Any) -> float | None:
        if type(value) in (int, float) and 0 < value <= 3600:
            return float(value)
        self._expected(key, "a number of seconds, above 0 and up to 3600", value)
        return None

    def _indent(self, key: str, value: Any) -> str | None:
        if value == "tab":
            return "\t"
        if type(value) is int and 1 <= value <= 8:
            return " " * value
        self._expected(key, "a number of spaces from 1 to 8, or 'tab'", value)
        return None

    def _megabytes(self, key: str, value: Any) -> float | None:
        if type(value) in (int, float) and value > 0:
            return float(value)
        self._expected(key, "a number of megabytes, above 0", value)
        return None

    def _folders(self, key: str, value: Any) -> tuple[str, ...]:
        folders = {name: absolute(name, self.path.parent) for name in self._strings(key, value) or ()}
        for name, folder in folders.items():
            if not os.path.isdir(folder):
                self.warn(f"there is no folder '{name}'", key, name)
        return tuple(folders.values())

    def _td_files(self, key: str, value: Any) -> tuple[str, ...] | None:
        if (patterns := self._strings(key, value)) is None:
            return None
        files: list[str] = []
        for pattern in patterns:
            found = self._matches(pattern) + self._matches(f"{pattern}/**/*.td")
            found = [path for path in found if path.endswith(".td") and os.path.isfile(path)]
            if not found:
                self.warn(f"no .td file matches '{pattern}'", key, pattern)
            files += found
        return tuple(dict.fromkeys(files))

    def _excluded(self, key: str, value: Any) -> tuple[str, ...]:
        return tuple(path for pattern in self._strings(key, value) or () for path in self._matches(pattern))

    def _matches(self, pattern: str) -> list[str]:
        found = glob.glob(os.path.expanduser(pattern), root_dir=self.path.parent, recursive=True)
        return sorted(os.path.normpath(self.path.parent / name) for name in found)

    def _severities(self, key: str, value: Any) -> dict[str, Severity | None] | None:
        if not isinstance(value, dict):
            self._expected(key, "a table of diagnostic codes", value)
            return None
        known, severities = _known_codes(), {}
        for code, name in value.items():
            is_level = isinstance(name, str) and name in _SEVERITIES
            # `opt-tool` is both a code and a key, so only its value tells which is meant.
            if code in known and is_level:
                severities[code] = _SEVERITIES[name]
            elif code.replace("-", "_") in Config._fields:
                self.warn(f"'{code}' is ignored under [severity]; move it above that line", key, code)
            elif code not in known:
                self.warn(f"there is no diagnostic code '{code}'{_guess(code, known)}", key, code)
            else:
                self._expected(code, f"one of {', '.join(map(repr, _SEVERITIES))}", name)
        return severities

    def _expected(self, key: str, wanted: str, found: Any) -> None:
        self.report_at(*self._place(key), f"'{key}' must be {wanted}, but is {found!r:.60}", Severity.ERROR)

    def warn(self, message: str, *words: str) -> None:
        self.report_at(*self._place(*words), message, Severity.WARNING)

    def report_at(self, line: int, column: int, message: str, severity: Severity) -> None:
        self.notices.append(Notice(CONFIG, message, severity, self.path, line, column, self.text.split("\n")[line]))

    def _place(self, key: str, inner: str = "") -> tuple[int, int]:
        """Of a key, or of a word after it: `tomllib` keeps no positions."""
        offset = 0
        for word, follower in ((key, r"""["']?[ \t]*[=.\]]"""), (inner, r"(?![\w-])")):
            pattern = re.compile(rf"#[^\n]*|(?<![\w-])({re.escape(word)}){follower}")
            found = (match.start() for match in pattern.finditer(self.text, offset) if match[1])
            offset = next(found, offset)
        return self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset) - 1


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _guess(word: str, known: Iterable[str]) -> str:
    return f"; did you mean '{guess}'?" if (guess := nearest(word, known)) else ", so it is ignored"


def _known_codes() -> set[str]:
    from mlird.directives import codes as lit
    from mlird.sema import codes as mlir
    from mlird.toy import codes as toy

    return {*mlir.CODES, *toy.CODES, *lit.CODES, MISSING_TOOL, OPT_TOOL, OPT_TOOL_FAILED}
