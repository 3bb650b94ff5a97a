"""Searches a whole project: for the uses of an op, a type or an attribute, and for symbols."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mlird.ide.frames import link
from mlird.ide.mentions import Mention, Mentions, Sense, Wanted
from mlird.ide.results import SymbolKind
from mlird.text.buffer import Buffer, Encoding
from mlird.text.regex import regex
from mlird.workspace.index.entries import Entry, Symbol, read

if TYPE_CHECKING:
    from mlird.ir.definitions import OpDef, ParametricDef
    from mlird.ir.registry import Registry
    from mlird.workspace.project import Workspace

_MOST_USES = 10_000
_MOST_SYMBOLS = 500
_MOST_EXAMPLES = 3
_KINDS = {
    "op": SymbolKind.OPERATOR,
    "type": SymbolKind.CLASS,
    "attribute": SymbolKind.CONSTANT,
    "struct": SymbolKind.STRUCT,
}
_DEF = regex(r"\s*def\s+(\w+)")


class Use(NamedTuple):
    path: Path
    start: tuple[int, int]
    end: tuple[int, int]


def uses(what: Wanted, entries: Mapping[Path, Entry], texts: Mapping[Path, str], encoding: Encoding) -> list[Use]:
    """Those in IR, then those in directives. `texts` has the files that are open."""
    found: dict[Sense, list[Use]] = {Sense.IR: [], Sense.DIRECTIVE: []}
    for path, text, mentions in _uses_by_file(what, entries, texts):
        places = iter(Buffer(text).positions([at for each in mentions for at in (each.start, each.end)], encoding))
        for mention, first, last in zip(mentions, places, places, strict=True):
            if mention.sense in found:
                found[mention.sense].append(Use(path, first, last))
        if len(found[Sense.IR]) >= _MOST_USES:
            break
    return [*found[Sense.IR], *found[Sense.DIRECTIVE]][:_MOST_USES]


def is_used(what: Wanted, entries: Mapping[Path, Entry]) -> bool:
    return any(mentions for _, _, mentions in _uses_by_file(what, entries, {}))


def _uses_by_file(
    what: Wanted, entries: Mapping[Path, Entry], texts: Mapping[Path, str]
) -> Iterator[tuple[Path, str, list[Mention]]]:
    names = [what.name, *[what.mnemonic] * bool(what.holders)]
    for path in sorted(path for path, entry in entries.items() if any(each in entry.names for each in names)):
        with suppress(OSError):
            text = texts[path] if path in texts else read(path)
            yield path, text, [each for each in Mentions(what, text).all() if each.sense is not Sense.OTHER]


def examples(name: str, entries: Mapping[Path, Entry], besides: Path | None) -> str:
    """Markdown with links to a few other files that use a name."""
    found = [
        (path, line) for path, each in entries.items() if (line := each.names.get(name, -1)) >= 0 and path != besides
    ]
    # A file that is named after the op is likely its test.
    word = name.rpartition(".")[2]
    found.sort(key=lambda each: (word not in each[0].name, each[0].name != "ops.mlir", each[0]))
    links = ", ".join(link(path.name, path, line) for path, line in found[:_MOST_EXAMPLES])
    more = f", and {len(found) - _MOST_EXAMPLES:,} more files; Find References lists them" * (
        len(found) > _MOST_EXAMPLES
    )
    return links and f"Examples in this project: {links}{more}"


def symbols(
    query: str, entries: Mapping[Path, Entry], own: Collection[tuple[Path, Symbol]]
) -> list[tuple[Path, Symbol]]:
    """Those that hold the query's letters in order; first those that hold it whole."""
    word = query.lstrip("@").lower()
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word)))
    found = [(path, each) for path, entry in entries.items() for each in entry.symbols]
    found = [each for each in (*found, *own) if scattered.match(each[1].name.lower())]
    return sorted(found, key=lambda each: (word not in each[1].name.lower(), len(each[1].name), each[0]))[
        :_MOST_SYMBOLS
    ]


def kind_of(symbol: Symbol, registry: Registry) -> SymbolKind:
    definition = registry.op(symbol.op if "." in symbol.op else f"builtin.{symbol.op}")
    if "FunctionOpInterface" in definition.traits if definition else symbol.has_signature:
        return SymbolKind.FUNCTION
    if definition and "SymbolTable" in definition.traits:
        return SymbolKind.MODULE
    return _KINDS.get(symbol.op, SymbolKind.VARIABLE)


def own_symbols(workspace: Workspace, file: Path) -> Iterator[tuple[Path, Symbol]]:
    """The ops, types and attributes that the project of a file defines, each at its `def`."""
    for name, definition in _own_definitions(workspace, file):
        if definition.documentation and definition.documentation.path:
            kind = {"!": "type", "#": "attribute"}.get(name[0], "op")
            yield Path(definition.documentation.path), Symbol(name, kind, definition.documentation.line, 0)


def name_defined_by(line: str, path: Path, workspace: Workspace) -> str | None:
    """With its sigil, of the `def` on a line of a `.td` file. Other files may have records of the same name."""
    record = _DEF.match(line)
    for name, each in _own_definitions(workspace, path) if record else ():
        if record and each.record == record[1] and _is_defined_in(path, each):
            return name
    return None


def _own_definitions(workspace: Workspace, file: Path) -> Iterator[tuple[str, OpDef | ParametricDef]]:
    for dialect in filter(None, map(workspace.registry_for(file).dialect, workspace.own_dialects(file))):
        tables: list[Mapping[str, OpDef | ParametricDef]] = [dialect.ops, dialect.types, dialect.attributes]
        for sigil, table in zip(("", "!", "#"), tables, strict=True):
            yield from ((sigil + name, each) for name, each in table.items())


def _is_defined_in(path: Path, definition: OpDef | ParametricDef) -> bool:
    source = definition.documentation and definition.documentation.path
    return bool(source and Path(source).resolve() == path.resolve())
