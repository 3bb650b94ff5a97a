"""What there is to say about an op, type or attribute, wherever it is used."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from mlird import dialects
from mlird.ide.markdown import authored, escape, paragraphs
from mlird.ir.definitions import Arity, Documentation, Field, Group, OpDef, ParametricDef
from mlird.ir.glossary import Glossary, ListedOp
from mlird.ods.documentation import documentation_of, unindented
from mlird.sema.checker import reference_of

_SUFFIXES = {Arity.ONE: "", Arity.OPTIONAL: "?", Arity.VARIADIC: "..."}
_EMPTY_SUMMARIES = ("anything", "what its dialect allows")


@dataclass(frozen=True, slots=True)
class Part:
    """An operand, result or attribute in a signature."""

    name: str
    label: str
    admits: str
    """Markdown."""


def group_part(group: Group) -> Part:
    # A group without a name is called `result#0`, which would read as one value of several.
    name = group.name.partition("#")[0]
    if name != group.name and group.arity is Arity.VARIADIC:
        name += "s"
    return Part(name, name + _SUFFIXES[group.arity], _telling(group.constraint.summary))


def _telling(summary: str) -> str:
    return "" if summary in _EMPTY_SUMMARIES else escape(summary)


def field_part(field: Field) -> Part:
    admits = field.constraint.summary
    if field.enum:
        cases = list(field.enum.cases)
        admits = f"{'any' if field.enum.separator else 'one'} of {', '.join(cases[:16])}{', …' * (len(cases) > 16)}"
    return Part(field.name, field.name + "?" * field.optional, _telling(admits))


def signature(definition: OpDef) -> str:
    """`name(operands) {attributes} -> results`"""
    operands = ", ".join(group_part(each).label for each in definition.operands)
    fields = ", ".join(each.name + "?" * each.optional for each in definition.fields.values())
    results = ", ".join(group_part(each).label for each in definition.results)
    if len(definition.results) > 1:
        results = f"({results})"
    return f"{definition.name}({operands}){f' {{{fields}}}' if fields else ''}{f' -> {results}' if results else ''}"


def summary(definition: OpDef | ParametricDef) -> str:
    """One line of Markdown, perhaps empty."""
    found = documentation_of(definition)
    theirs = authored(found.summary[:1].upper() + found.summary[1:]) if found else ""
    dialect, _, mnemonic = definition.name.partition(".")
    table, key = (dialect, mnemonic) if isinstance(definition, OpDef) else ("types", definition.name)
    ours: str = _data("summaries").get(table, {}).get(key, "") if definition.bundled else ""
    # A summary such as "For operation" says little by itself.
    return f"{theirs.removesuffix('.')}. {ours}" if ours and " operation" in theirs else theirs or ours


def listed_signature(op: ListedOp) -> str:
    parts = [f"{op.name}({', '.join(op.operands)})", f"{{{', '.join(op.attributes)}}}" if op.attributes else ""]
    parts += [f"{name} {{…}}" for name in op.regions] + [f"-> {', '.join(op.results)}" if op.results else ""]
    return " ".join(filter(None, parts))


def own_documentation(definition: OpDef | ParametricDef, glossary: Glossary) -> Documentation | None:
    """From the files on the user's machine: a `.td` file, or else the op's Python class."""
    if found := documentation_of(definition):
        return found
    if definition.source and (path := glossary.installed_source(definition.source)):
        return documentation_of(replace(definition, source=path))
    listed = glossary.op(definition.name) if isinstance(definition, OpDef) else None
    return listed.documentation if listed else None


def description(definition: OpDef | ParametricDef, glossary: Glossary | None = None) -> str:
    found = own_documentation(definition, glossary or Glossary())
    return paragraphs(authored(unindented(found.description)) if found else None, _link(definition))


def written_usages(definition: OpDef) -> list[str]:
    """The forms of an op whose format doesn't tell them."""
    found = _data("usages").get(definition.name, []) if definition.bundled else []
    return [found] if isinstance(found, str) else list(found)


def _link(definition: OpDef | ParametricDef) -> str | None:
    if isinstance(definition, OpDef) and (address := reference_of(definition)):
        return f"[{escape(definition.name)} on {address.split('/')[2]}]({address})"
    dialect, _, mnemonic = definition.name.partition(".")
    page = _data("summaries")["pages"].get(dialect) if definition.bundled else None
    if page is None:
        return None
    anchor = ""
    if isinstance(definition, OpDef) and dialect != "toy":
        # The site's headings read `arith.addi (arith::AddIOp)`.
        namespaces = _data("summaries")["namespaces"]
        namespace = namespaces.get(definition.name.rpartition(".")[0], namespaces.get(dialect, dialect))
        words = (dialect + mnemonic, namespace + definition.record.split("_", 1)[-1])
        anchor = "#" + "-".join(re.sub(r"\W", "", word).lower() for word in words)
    return f"[{escape(definition.name)} on mlir.llvm.org](https://mlir.llvm.org/docs/{page}/{anchor})"


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(dialects.__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
