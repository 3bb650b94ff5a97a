"""Renames an op, a type or an attribute of a project: its `def`, and its uses in all files."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mlird.ide.mentions import Mentions, Sense, Wanted, wanted
from mlird.ir.definitions import OpDef, ParametricDef
from mlird.ir.registry import Registry
from mlird.ods.mnemonics import mnemonic_edit
from mlird.skeleton.fences import fences, only_fenced
from mlird.text.diagnostics import Refusal
from mlird.text.edits import TextEdit, edited, growths
from mlird.text.regex import regex
from mlird.workspace.languages import EXTENSIONS, HOSTS, Language, host_of
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.survey import sources_in

_MNEMONIC = regex(r"[A-Za-z_][\w$]*+(?:\.[\w$]++)*+", re.ASCII)
_AFTER_KEY = regex(r'(?:\\?")?[ \t]*+=(?!=)')
_MLIR = tuple(each for each, language in EXTENSIONS.items() if language is Language.MLIR)
_BYTECODE = ".mlirbc"
_ONLY_LISTED = (
    ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".inc", ".def", ".py", ".pyi", ".ipynb", ".pdll", ".rs",
    ".jl", ".rst", ".txt", ".test", ".in", ".ll", ".toy", ".sh", ".cmake", ".bzl", ".bazel", ".cfg", ".json", ".toml",
    ".yml", ".yaml", "BUILD", "akefile", _BYTECODE,
)  # fmt: skip


class Target(NamedTuple):
    what: Wanted
    record: str
    path: Path
    """Of its `.td` file."""
    root: Path


class Left(NamedTuple):
    """A mention that stays as it is."""

    path: Path
    line: int
    """Counted from 0."""
    text: str


class FileChange(NamedTuple):
    text: str
    """As it was read. That of a file on the disk lacks its BOM."""
    edits: list[TextEdit]


@dataclass(slots=True)
class Plan:
    changes: dict[Path, FileChange] = field(default_factory=dict)
    left: list[Left] = field(default_factory=list)

    def leave_others(self, target: Target, workspace: Workspace) -> None:
        """Takes out the files of other projects, and those where the name means another file's definition."""
        for path in [each for each in self.changes if each.resolve() != target.path]:
            definition = definition_of(target.what.name, workspace.registry_for(path))
            if workspace.root_of(path) != target.root or _path_of(definition) != target.path:
                text, edits = self.changes.pop(path)
                self.left += _lines(path, text, [each.start for each in edits])
        self.left = sorted({each[:2]: each for each in self.left}.values())


def definition_of(name: str, registry: Registry) -> OpDef | ParametricDef | None:
    find = {"!": registry.type, "#": registry.attribute}.get(name[:1])
    return find(name[1:]) if find else registry.op(name)


def target_of(name: str, workspace: Workspace, beside: Path | None) -> Target:
    """Raises `Refusal` unless the project of the file `beside` defines the name."""
    registry, root = workspace.registry_for(beside), workspace.root_of(beside)
    definition = definition_of(name, registry)
    path = _path_of(definition)
    if definition and root and path and path.is_relative_to(root.resolve()):
        return Target(wanted(name, registry), definition.record, path, root)
    raise Refusal(f"'{name}' is not defined in this project's .td files, so it can't be renamed")


def new_mnemonic(target: Target, new_name: str, registry: Registry) -> str:
    """The name may come with or without its sigil and its dialect."""
    prefix = target.what.name.removesuffix(target.what.mnemonic)
    dialect = prefix.lstrip("!#")
    body = new_name.removeprefix(prefix.removesuffix(dialect))
    mnemonic = body.removeprefix(dialect)
    if "." in mnemonic and mnemonic == body:
        raise Refusal(f"'{new_name}' must start with '{prefix}': a rename can't move a name to another dialect")
    if not _MNEMONIC.fullmatch(mnemonic):
        rule = "a letter or '_', then letters, digits, '_' or '$', with single dots between its parts"
        raise Refusal(f"'{new_name}' is not a valid name: after '{prefix}' comes {rule}")
    if definition_of(prefix + mnemonic, registry):
        raise Refusal(f"'{prefix}{mnemonic}' exists already")
    return mnemonic


def plan(target: Target, new: str, texts: Mapping[Path, str], is_cancelled: Callable[[], bool] = bool) -> Plan:
    """`new` is the mnemonic, and `texts` has the files that are open. It needs no registry, so any thread may ask."""
    found, root = Plan(), target.root.resolve()
    sources = map(Path, sources_in(str(target.root), (*_MLIR, *HOSTS, *_ONLY_LISTED)))
    opened = (each for each in texts if each.is_relative_to(target.root))
    # A file with several names is changed once, by the name under which it is open if it is.
    paths = {
        each.resolve(): each for each in (target.path, *sorted(sources, key=Path.is_symlink, reverse=True), *opened)
    }
    for real, path in sorted(paths.items()):
        if is_cancelled():
            break
        text = texts[path] if path in texts else _read(path)
        edits, left = list[TextEdit](), list[int]()
        if target.what.mnemonic not in text and real != target.path:
            continue
        if path.suffix == _BYTECODE:
            is_named = all(f"{each}\0" in text for each in target.what.name.lstrip("!#").split(".", 1))
            found.left += [Left(path, 0, "(bytecode)")] * is_named
            continue
        code = _mlir_in(path, text, path in texts) if real.is_relative_to(root) else ""
        mentions = Mentions(target.what, code)
        for mention in mentions.all():
            # MLIR takes a name with a dot to have its dialect.
            needs_dialect = "." in new and mention.start == mention.mnemonic_start and target.what.name[0] not in "!#"
            spelling = target.what.name.removesuffix(target.what.mnemonic) * needs_dialect + new
            if mention.sense in (Sense.OTHER, Sense.DOUBTFUL):
                left.append(mention.start)
            else:
                edits.append(TextEdit(mention.mnemonic_start, mention.end, spelling))
        changed = {each.start for each in edits}
        left += [each.start() for each in _spellings(target.what, text, mentions) if each.start(1) not in changed]
        if real == target.path:
            edits.append(mnemonic_edit(text, target.record, target.what.mnemonic, new))
        edits.sort(key=lambda each: each.start)
        if edits:
            found.changes[path] = FileChange(text, edits)
        found.left += _lines(path, edited(text, edits), _moved(left, edits))
    return found


def _moved(offsets: list[int], edits: list[TextEdit]) -> list[int]:
    grown = growths(edits)
    return [offset + grown[bisect_right(edits, offset, key=lambda each: each.end)] for offset in offsets]


def _spellings(what: Wanted, text: str, mentions: Mentions) -> Iterator[re.Match[str]]:
    """But for the keys and the ops that only share the name of a type or an attribute."""
    for found in _anywhere(what).finditer(text):
        lacks_sigil = what.name[0] in "!#" and not text.endswith(what.name[0], 0, found.start())
        if not (lacks_sigil and (_AFTER_KEY.match(text, found.end()) or mentions.is_namesake(*found.span()))):
            yield found


def _anywhere(what: Wanted) -> re.Pattern[str]:
    """Outside MLIR, a type's name often lacks its sigil, and an op's follows a Python module's."""
    dialect, mnemonic = map(re.escape, what.name.lstrip("!#").split(".", 1))
    other_sigils = "!#".replace(what.name[0], "")
    return re.compile(rf"(?:(?<![\w%@^{other_sigils}])|(?<=\\n)){dialect}[.<]({mnemonic})(?![\w$]|\.\w)")


def _mlir_in(path: Path, text: str, is_open: bool) -> str:
    if host := host_of(path.name):
        return only_fenced(text, list(fences(text, host is Language.TABLEGEN)))
    return text if path.name.endswith(_MLIR) or (is_open and not path.name.endswith(_ONLY_LISTED)) else ""


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise Refusal(f"{path} can't be read, and may use the name: {error.strerror}") from None


def _path_of(definition: OpDef | ParametricDef | None) -> Path | None:
    source = definition and definition.documentation and definition.documentation.path
    return Path(source).resolve() if source and source.endswith(".td") else None


def _lines(path: Path, text: str, offsets: list[int]) -> Iterator[Left]:
    line = position = 0
    for offset in sorted(offsets):
        line, position = line + text.count("\n", position, offset), offset
        start = max(text.rfind("\n", 0, offset) + 1, offset - 60)
        yield Left(path, line, text[start : offset + 100].partition("\n")[0].strip())
