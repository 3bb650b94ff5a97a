"""Goes to the definition of a name, to the `def` in a `.td` file, or to the place that a location names."""

from __future__ import annotations

from pathlib import Path

from mlird.ide.mlir import members, op_strings, resources
from mlird.ide.mlir.cursor import Role, declaration_of, definition_named, name_at
from mlird.ide.mlir.links import location_of
from mlird.ide.mlir.manual import own_documentation
from mlird.ide.mlir.sections import last_sight
from mlird.ide.results import FileLocation, Span
from mlird.ir.definitions import OpDef, ParametricDef
from mlird.ir.form import Mark
from mlird.ods.places import line_of_record
from mlird.sema.analysis import MlirAnalysis


def definition(analysis: MlirAnalysis, offset: int) -> list[Span | FileLocation]:
    if (string := op_strings.string_at(analysis, offset)) and (named := analysis.registry.op(string.name)):
        return _def_of(analysis, named)
    name = name_at(analysis, offset)
    if name is None:
        place = members.definition(analysis, offset) or resources.definition(analysis, offset)
        return [place] if place else []
    if name.role is Role.FILE and isinstance(name.part, Mark):
        return [location_of(name.part)]
    if declared := definition_named(analysis, name):
        return _def_of(analysis, declared)
    if name.role is Role.OP and (listed := analysis.registry.glossary.op(name.text)):
        return [FileLocation(listed.documentation.path or "", listed.documentation.line)]
    declaration = declaration_of(analysis, name)
    if declaration is None and name.role is Role.SYMBOL:
        return list(filter(None, [last_sight(analysis, name.start, name.text[1:])]))
    return [Span(declaration.start, declaration.end)] if declaration else []


def _def_of(analysis: MlirAnalysis, declared: OpDef | ParametricDef) -> list[Span | FileLocation]:
    found = own_documentation(declared, analysis.registry.glossary)
    if found is None or found.path is None:
        return []
    if found.path.endswith(".py"):
        return [FileLocation(found.path, found.line)]
    mnemonic = declared.name.partition(".")[2]
    return [FileLocation(found.path, line_of_record(Path(found.path), declared.record, mnemonic, found.line))]
