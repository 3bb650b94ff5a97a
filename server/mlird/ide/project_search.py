"""Searches a whole project: for the uses of an op, a type or an attribute, and for symbols."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mlird.ide.frames import link
from mlird.ide.results import SymbolKind
from mlird.skeleton.code import comment_start
from mlird.skeleton.statements import Skeleton
from mlird.text.buffer import Buffer, Encoding
from mlird.workspace.index.entries import Entry, Symbol, read

if TYPE_CHECKING:
    from mlird.ir.definitions import OpDef, ParametricDef
    from mlird.ir.registry import Registry

_MOST_USES = 10_000
_MOST_SYMBOLS = 500
_MOST_EXAMPLES = 3
_DIRECTIVE = re.compile(r"[/\s]*[A-Z][\w-]*(?:\{LITERAL\})?:")
_DEF = re.compile(r"\s*def\s+(\w+)")


class Use(NamedTuple):
    path: Path
    start: tuple[int, int]
    end: tuple[int, int]


class Wanted(NamedTuple):
    name: str
    """With its sigil."""
    holders: Mapping[str, str | None] = {}
    """For an op that may be written without its dialect: ops that set a default dialect, each with that dialect."""


def wanted(name: str, registry: Registry) -> Wanted:
    dialect = registry.dialect_of(name)
    if dialect is None or name not in dialect.ops:
        return Wanted(name)
    holders = {each.name: each.default_dialect for each in dialect.ops.values() if each.default_dialect}
    return Wanted(name, holders if dialect.name in holders.values() else {})


def uses(what: Wanted, entries: Mapping[Path, Entry], texts: Mapping[Path, str], encoding: Encoding) -> list[Use]:
    """Those in IR, then those in directives. `texts` has the files that are open."""
    dialect, _, short = what.name.partition(".")
    spelling = rf"{re.escape(dialect)}[.<]" if dialect[0] in "!#" else rf"{re.escape(dialect)}\."
    # The look behind follows the first word, since a pattern that starts with text is found far faster.
    pattern = re.compile(rf"{spelling}(?<![\w$.%@^#!-].{{{len(dialect) + 1}}}){re.escape(short)}(?![\w$.])")
    in_ir, in_checks = list[Use](), list[Use]()
    for path, entry in sorted(entries.items()):
        has_short = bool(what.holders) and short in entry.names
        if (what.name in entry.names or has_short) and len(in_ir) < _MOST_USES:
            with suppress(OSError):
                text = texts[path] if path in texts else read(path)
                spans = [each.span() for each in pattern.finditer(text)]
                spans = sorted([*spans, *_short_uses(text, what)]) if has_short else spans
                places = iter(Buffer(text).positions([offset for span in spans for offset in span], encoding))
                for (start, _), first, last in zip(spans, places, places, strict=True):
                    line_start = text.rfind("\n", 0, start) + 1
                    comment = line_start + comment_start(text[line_start : text.find("\n", start) + 1 or len(text)])
                    if start < comment or _DIRECTIVE.match(text, comment):
                        (in_ir if start < comment else in_checks).append(Use(path, first, last))
    return [*in_ir, *in_checks][:_MOST_USES]


def _short_uses(text: str, what: Wanted) -> Iterator[tuple[int, int]]:
    """A bare name is of the dialect that the op around it sets; the generic form leaves that as it is."""
    dialect, _, short = what.name.partition(".")
    skeleton, defaults = Skeleton(text), list[str | None](["builtin"])
    for statement, depth in skeleton.walk():
        if heading := skeleton.heading(statement):
            outer = defaults[depth]
            if heading.name == short and not heading.is_generic and dialect in (outer, "builtin"):
                yield heading.name_span
            name = heading.name if "." in heading.name else f"{outer}.{heading.name}"
            defaults[depth + 1 :] = [outer if heading.is_generic else what.holders.get(name)]
        elif statement.bodies:
            defaults[depth + 1 :] = [None]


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


def symbols(query: str, entries: Mapping[Path, Entry], ops: Collection[OpDef]) -> list[tuple[Path, Symbol]]:
    """Those that hold the query's letters in order; first those that hold it whole."""
    word = query.lstrip("@").lower()
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word)))
    found = [(path, each) for path, entry in entries.items() for each in entry.symbols]
    for op in ops:
        if op.documentation and op.documentation.path:
            found.append((Path(op.documentation.path), Symbol(op.name, "op", op.documentation.line, 0)))
    found = [each for each in found if scattered.match(each[1].name.lower())]
    return sorted(found, key=lambda each: (word not in each[1].name.lower(), len(each[1].name), each[0]))[
        :_MOST_SYMBOLS
    ]


def kind_of(symbol: Symbol, registry: Registry) -> SymbolKind:
    definition = registry.op(symbol.op if "." in symbol.op else f"builtin.{symbol.op}")
    if "FunctionOpInterface" in definition.traits if definition else symbol.has_signature:
        return SymbolKind.FUNCTION
    if definition and "SymbolTable" in definition.traits:
        return SymbolKind.MODULE
    return {"op": SymbolKind.OPERATOR, "struct": SymbolKind.STRUCT}.get(symbol.op, SymbolKind.VARIABLE)


def name_defined_at(path: Path, line: int, registry: Registry, dialects: Collection[str]) -> str | None:
    """With its sigil, of the `def` on a line of a `.td` file. Other files may have records of the same name."""
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as lines:
        record = _DEF.match(next(islice(lines, line, None), ""))
        for dialect in filter(None, map(registry.dialect, dialects)) if record else ():
            tables: list[Mapping[str, OpDef | ParametricDef]] = [dialect.ops, dialect.types, dialect.attributes]
            for sigil, table in zip(("", "!", "#"), tables, strict=True):
                for name, each in table.items():
                    if record and each.record == record[1] and _is_defined_in(path, each):
                        return sigil + name
    return None


def _is_defined_in(path: Path, definition: OpDef | ParametricDef) -> bool:
    source = definition.documentation and definition.documentation.path
    return bool(source and Path(source).resolve() == path.resolve())
