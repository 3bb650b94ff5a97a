"""TableGen records to dialect data: plain JSON values, which `mlird.ods.loader` turns into definitions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from mlird.ods.classes import Classes, all_traits, dialect_name, full_name, namespace, trait_names
from mlird.ods.documentation import unindented
from mlird.ods.fields import Data, FieldImporter, compact
from mlird.ods.format_parser import parse_format
from mlird.ods.operations import import_op
from mlird.ods.records import Record, Records


def import_dialects(
    runs: Sequence[Records],
    *,
    documented: bool = False,
    root: Path | None = None,
    is_wanted: Callable[[Record], bool] = lambda _: True,
    has_sound_format: Callable[[Record], bool] = lambda _: True,
) -> dict[str, Data]:
    """The data of every dialect that the runs give an op, a type or an attribute, included files too.

    Of two records with one name, the earlier run's counts. With `root`, paths are kept relative to it, and dropped if
    they lie elsewhere. With `documented`, each definition keeps its summary, description and line, and each dialect
    the file of its own `def`, as its `home`. A format that is not sound counts as syntax that only C++ knows.
    """
    classes = Classes(runs)
    found: dict[str, dict[str, dict[str, Record]]] = {}
    for run in runs:
        for section, kind in (("ops", "Op"), ("types", "TypeDef"), ("attributes", "AttrDef")):
            for record in run.instances(kind):
                # Builtin types and attributes have a syntax of their own.
                if full_name(record) and (kind == "Op" or dialect_name(record) != "builtin") and is_wanted(record):
                    sections = found.setdefault(dialect_name(record), {"ops": {}, "types": {}, "attributes": {}})
                    sections[section].setdefault(full_name(record), record)
    dialects = {name: _import_dialect(name, found[name], classes, documented, root) for name in sorted(found)}
    for name, sections in found.items():
        for section, records in sections.items():
            for each, record in records.items():
                if not has_sound_format(record):
                    dialects[name][section][each] |= {"format": None, "has_custom_syntax": True}
    return dialects


def _import_dialect(
    name: str, sections: dict[str, dict[str, Record]], classes: Classes, documented: bool, root: Path | None
) -> Data:
    first = next(record for records in sections.values() for record in records.values())
    dialect = first.record("opDialect") or first.record("dialect") or first
    fields = FieldImporter(classes, namespace(dialect))
    extensible = name == "transform" or dialect.number("isExtensible")
    data: Data = {"name": name, "extensible": bool(extensible)}
    if documented:
        data["home"] = str(dialect.location()[0] or "")
    for section, records in sections.items():
        convert = import_op if section == "ops" else _import_parametric
        data[section] = {
            each: _provenance(records[each], documented, root) | convert(records[each], fields)
            for each in sorted(records)
        }
    return data | {"constraints": fields.constraints.rows, "enums": fields.enums.rows}


def _import_parametric(record: Record, fields: FieldImporter) -> Data:
    text = record.text("assemblyFormat")
    parameters = [
        fields.parameter(name, declared)
        for declared, name in record.arguments("parameters")
        if isinstance(declared, str)
        or not declared.is_a("AttributeSelfTypeParameter")
        or re.search(rf"\${name}\b", text)
    ]
    data = compact(parameters=parameters, traits=sorted(trait_names(all_traits(record))))
    if text:
        return data | {"format": parse_format(text)}
    return data | {"format": None if parameters or record.number("hasCustomAssemblyFormat") else []}


def _provenance(record: Record, documented: bool, root: Path | None) -> Data:
    path, line = record.location()
    if path and root:
        path = path.relative_to(root) if path.is_relative_to(root) else None
    data = compact(record=record.given_name, source=path.as_posix() if path else "")
    if documented:
        description = unindented(record.fields.get("description") or "")
        data["documentation"] = {"summary": record.text("summary"), "description": description, "line": line}
    return data
