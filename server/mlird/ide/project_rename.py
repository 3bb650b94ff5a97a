"""Renames an op, a type or an attribute of a project: its `def`, and its uses in all files."""

from __future__ import annotations

import re
from bisect import bisect_right
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mlird.ide.mentions import Mention, Mentions, Sense, Wanted, wanted
from mlird.ide.other_tests import in_directives
from mlird.ir.definitions import OpDef, ParametricDef
from mlird.ir.registry import Registry
from mlird.ods.mnemonics import mnemonic_edit
from mlird.ods.upstream import holds_mlir
from mlird.skeleton.fences import fences, only_fenced
from mlird.text.diagnostics import Refusal
from mlird.text.edits import TextEdit, edited, growths
from mlird.text.regex import regex
from mlird.workspace.languages import EXTENSIONS, Language, host_of
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.survey import sources_in

_MNEMONIC = regex(r"[A-Za-z_][\w$]*+(?:\.[\w$]++)*+", re.ASCII)
_AFTER_KEY = regex(r'(?:\\?")?[ \t]*+=(?!=)')
_MLIR = tuple(each for each, language in EXTENSIONS.items() if language is Language.MLIR)
_BYTECODE = ".mlirbc"
_SNIFFED = 8192
_NOT_MLIR = (
    ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".inc", ".def", ".py", ".pyi", ".ipynb", ".pdll", ".rs",
    ".jl", ".rst", ".txt", ".test", ".in", ".ll", ".toy", ".sh", ".cmake", ".bzl", ".bazel", ".cfg", ".json", ".toml",
    ".yml", ".yaml", "BUILD", "akefile", ".sv", ".fir", _BYTECODE,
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
            if workspace.root_of(path) != target.root or own_file_of(definition, target.root) != target.path:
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
    if definition and root and (path := own_file_of(definition, root)):
        what = wanted(name, registry)
        others = registry.loaders.keys() - {what.dialect} if name[0] in "!#" else ()
        namesakes = frozenset(each for each in others if registry.type(f"{each}.{what.mnemonic}"))
        return Target(what._replace(namesakes=namesakes), definition.record, path, root)
    raise Refusal(f"'{name}' is not defined in this project's .td files, so it can't be renamed")


def new_mnemonic(target: Target, new_name: str, registry: Registry) -> str:
    """The name may come with or without its sigil and its dialect."""
    prefix = target.what.name.removesuffix(target.what.mnemonic)
    dialect = prefix.lstrip("!#")
    body = new_name.removeprefix(prefix.removesuffix(dialect))
    mnemonic = body.removeprefix(dialect)
    if "." in mnemonic and mnemonic == body and not (body == new_name and _is_family(body, target.what, registry)):
        hint = f"; to keep it in '{target.what.dialect}', write '{prefix}{body}'" * bool(_MNEMONIC.fullmatch(body))
        raise Refusal(
            f"a rename can't move a name to another dialect, so '{new_name}' must start with '{prefix}'{hint}"
        )
    if not _MNEMONIC.fullmatch(mnemonic):
        rule = "a letter or '_', then letters, digits, '_' or '$', with single dots between its parts"
        raise Refusal(f"'{new_name}' is not a valid name: after '{prefix}' comes {rule}")
    if definition_of(prefix + mnemonic, registry):
        raise Refusal(f"'{prefix}{mnemonic}' exists already")
    return mnemonic


def _is_family(mnemonic: str, what: Wanted, registry: Registry) -> bool:
    """Whether its first word starts other names of the dialect, and is no dialect itself."""
    first, dialect = mnemonic.partition(".")[0], registry.dialect(what.dialect)
    names = (*dialect.ops, *dialect.types, *dialect.attributes) if dialect else ()
    return first not in registry.loaders and any(each.split(".")[1] == first for each in names)


def plan(target: Target, new: str, texts: Mapping[Path, str], is_cancelled: Callable[[], bool] = bool) -> Plan:
    """`new` is the mnemonic, and `texts` has the files that are open. It needs no registry, so any thread may ask."""
    found, root, what = Plan(), target.root.resolve(), target.what
    sources = map(Path, sources_in(str(target.root), ("",), with_hidden=True))
    opened = (each for each in texts if each.is_relative_to(target.root))
    # A file with several names is changed once, by the name under which it is open if it is.
    ranked = sorted(sources, key=lambda each: (not each.is_symlink(), not _is_hidden(each, target.root)))
    paths = {each.resolve(): each for each in (target.path, *ranked, *opened)}
    for real, path in sorted(paths.items()):
        if is_cancelled():
            break
        is_ours = real.is_relative_to(root) and (path in texts or not _is_hidden(path, target.root))
        try:
            text, is_plain = (texts[path], True) if path in texts else _read(path)
        except OSError as error:
            if is_ours and _holds_mlir(path):
                raise Refusal(f"{path} can't be read, and may use the name: {error.strerror}") from None
            found.left.append(Left(path, 0, f"(it can't be read: {error.strerror})"))
            continue
        if what.mnemonic not in text and real != target.path:
            continue
        if path.suffix == _BYTECODE:
            is_named = all(f"{each}\0" in text for each in what.name.lstrip("!#").split(".", 1))
            found.left += [Left(path, 0, "(bytecode)")] * is_named
            continue
        code = _mlir_in(path, text, path in texts) if is_ours and is_plain else ""
        mentions = Mentions(what, code or "")
        edits, left = _edits(what, new, in_directives(what, path.name, text) if code is None else mentions.all())
        changed = {each.start for each in edits}
        left += [each.start() for each in _spellings(what, text, mentions) if each.start(1) not in changed]
        if real == target.path:
            edits.append(mnemonic_edit(text, target.record, what.mnemonic, new))
        edits.sort(key=lambda each: each.start)
        if edits:
            found.changes[path] = FileChange(text, edits)
        found.left += _lines(path, edited(text, edits), _moved(left, edits))
    return found


def _edits(what: Wanted, new: str, mentions: list[Mention]) -> tuple[list[TextEdit], list[int]]:
    """And the offsets of the mentions that are left."""
    edits, left = list[TextEdit](), list[int]()
    for mention in mentions:
        # MLIR takes a name with a dot to have its dialect.
        needs_dialect = "." in new and mention.start == mention.mnemonic_start and what.name[0] not in "!#"
        if mention.sense in (Sense.OTHER, Sense.DOUBTFUL):
            left.append(mention.start)
        else:
            edits.append(TextEdit(mention.mnemonic_start, mention.end, f"{what.dialect}." * needs_dialect + new))
    return edits, left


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


def _is_hidden(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and any(each[0] == "." for each in path.relative_to(root).parts)


def _holds_mlir(path: Path) -> bool:
    return path.name.endswith(_MLIR) or host_of(path.name) is not None


def _mlir_in(path: Path, text: str, is_open: bool) -> str | None:
    """None for a file in another language."""
    if host := host_of(path.name):
        return only_fenced(text, list(fences(text, host is Language.TABLEGEN)))
    return text if path.name.endswith(_MLIR) or (is_open and not path.name.endswith(_NOT_MLIR)) else None


def _read(path: Path) -> tuple[str, bool]:
    """And whether it can be written back as UTF-8. A binary file has no text, unless it is bytecode."""
    with path.open("rb") as stream:
        start = stream.read(_SNIFFED)
        if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return (start + stream.read()).decode("utf-16", "replace"), False
        if b"\0" in start and path.suffix != _BYTECODE and not _holds_mlir(path):
            return "", False
        return (start + stream.read()).decode("utf-8-sig", "surrogateescape"), True


def own_file_of(definition: OpDef | ParametricDef | None, root: Path) -> Path | None:
    """None unless the file is the project's own. MLIR's are that only in a checkout of LLVM or of MLIR."""
    if definition is None:
        return None
    root = root.resolve()
    own_mlir = next(filter(holds_mlir, (root / "mlir" / "include", root / "include")), root)
    # A file that is as the catalog has it is not imported.
    source = definition.documentation.path if definition.documentation else definition.source
    path = (own_mlir / (source or "")).resolve()
    if path.suffix != ".td" or not path.is_relative_to(root) or not path.is_file():
        return None
    is_copy = any(each != own_mlir and path.is_relative_to(each / "mlir") for each in filter(holds_mlir, path.parents))
    return None if is_copy else path


def _lines(path: Path, text: str, offsets: list[int]) -> Iterator[Left]:
    line = position = 0
    for offset in sorted(offsets):
        line, position = line + text.count("\n", position, offset), offset
        start = max(text.rfind("\n", 0, offset) + 1, offset - 60)
        yield Left(path, line, text[start : offset + 100].partition("\n")[0].strip())
