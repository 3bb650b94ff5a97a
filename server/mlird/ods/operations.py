"""An op, from its record to dialect data."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.ir.definitions import EffectKind
from mlird.ir.predicates import Tree
from mlird.ods.classes import all_traits, full_name, last_part, namespace, trait_names
from mlird.ods.fields import Data, FieldImporter, compact
from mlird.ods.format_parser import parse_format
from mlird.ods.records import Record
from mlird.ods.translation import Translator
from mlird.ods.trees import SELF, applied
from mlird.ods.vocabulary import TRANSFORMERS
from mlird.text.regex import regex

# Projects name these without including their records.
_COMMON_OPS = {"ModuleOp": "builtin.module", "func::FuncOp": "func.func"}
_IS_ABSENT = r"!get\w+\(\)|\(\$_op\.getOperands\(\)\.size\(\) <= \d\)"
_EQUALITY = regex(rf"\((?:(?:{_IS_ABSENT}) \|\| )*(?:std::equal_to<>\(\)|(?:::)?llvm::equal)\(")


def import_op(op: Record, fields: FieldImporter) -> Data:
    traits = all_traits(op)
    arguments, results = declared_in(op, "arguments", "operand"), declared_in(op, "results", "result")
    operands = [_group(name, record, fields) for record, name in arguments if record.is_a("TypeConstraint")]
    data = compact(
        operands=operands,
        results=[_group(name, record, fields) for record, name in results],
        fields=[
            fields.native_property(name, record) if record.is_a("Property") else fields.attribute(name, record)
            for record, name in arguments
            if record.is_a("Attr", "Property") and not record.is_a("DerivedAttr")
        ],
        regions=[_region(name, record) for record, name in declared_in(op, "regions", "region")],
        successors=[
            compact(name=name, variadic=record.is_a("VariadicSuccessor"))
            for record, name in declared_in(op, "successors", "successor")
        ],
        parents=_named_ops(op, traits, "HasParent", fields),
        **_type_rules(traits, arguments + results, fields.translator),
    )
    names = {"Terminator" if name == "IsTerminator" else name for name in trait_names(traits)}
    if (effects := _declared_effects(op, traits)) is not None:
        data["effects"] = effects
        if not effects:
            names.add("Pure")
    elif "HasRecursiveMemoryEffects" in names and "MemoryEffectOpInterface" not in names:
        data["effects"] = []
    if "InferTypeOpInterface" in op.run.dump and _results_follow(data, results, names):
        names.add("InferTypeOpInterface")
    data["traits"] = sorted(names)
    if "SingleBlockImplicitTerminator" in names:
        data["implicit_terminator"] = "".join(_named_ops(op, traits, "SingleBlockImplicitTerminator", fields)[:1])
    if (default_dialect := _default_dialect(op, traits)) != "":
        data["default_dialect"] = default_dialect
    text = _spell_out_properties(op.text("assemblyFormat"), arguments)
    if text and (elements := parse_format(text)) is not None:
        data["format"] = elements
    elif text or op.number("hasCustomAssemblyFormat") or op.text("parser"):
        data["has_custom_syntax"] = True
    return data


def declared_in(op: Record, field: str, noun: str) -> list[tuple[Record, str]]:
    """The constraints of a dag, without the decorators around them, each with a name."""
    return [
        (record.innermost("constraint") if record.is_a("OpVariable") else record, name)
        for record, name in _variables(op, field, noun)
    ]


def _variables(op: Record, field: str, noun: str) -> list[tuple[Record, str]]:
    pairs = [(record, name) for record, name in op.arguments(field) if isinstance(record, Record)]
    return [(record, name or f"{noun}#{position}") for position, (record, name) in enumerate(pairs)]


def _group(name: str, record: Record, fields: FieldImporter) -> Data:
    return compact(
        name=name,
        constraint=fields.type_constraint(record),
        arity="variadic" if record.is_a("Variadic") else "optional" if record.is_a("Optional") else None,
        sizes_attribute=record.text("segmentAttrName"),
    )


def _region(name: str, record: Record) -> Data:
    predicate = record.record("predicate")
    size = re.fullmatch(
        r"\(::llvm::hasNItems(\w*)\(\$_self, (\d+)\)\)", predicate.text("predExpr") if predicate else ""
    )
    return compact(
        name=name,
        variadic=record.is_a("VariadicRegion"),
        min_blocks=int(size[2]) if size and size[1] != "OrLess" else None,
        max_blocks=int(size[2]) if size and size[1] != "OrMore" else None,
    )


def _named_ops(op: Record, traits: Sequence[Record], trait_name: str, fields: FieldImporter) -> list[str]:
    """The ops that a trait's template arguments name; none unless we know them all."""
    for trait in traits:
        if last_part(trait.text("trait")) == trait_name:
            listed = trait.text("trait").partition("<")[2].rpartition(">")[0].split(",")
            found = [_op_name(name.strip(), namespace(op), fields) for name in listed]
            return found if all(found) else []
    return []


def _op_name(cpp_name: str, scope: str, fields: FieldImporter) -> str:
    record = fields.classes.ops.find(cpp_name, scope)
    return full_name(record) if record else _COMMON_OPS.get(cpp_name.removeprefix("::").removeprefix("mlir::"), "")


def _type_rules(traits: Sequence[Record], declared: Sequence[tuple[Record, str]], translator: Translator) -> Data:
    names = {name for _, name in declared}
    lists = {name for record, name in declared if record.is_a("Variadic")}
    same_types, relations, conditions = [], [], []
    for trait in {trait.name: trait for trait in traits if trait.is_a("PredTrait")}.values():
        source, target = trait.text("lhs") or trait.text("shaped"), trait.text("rhs") or trait.text("elements")
        if trait.is_a("AllTypesMatch"):
            same_types.append([name for name in trait.texts("values") if name in names])
        elif {source, target} <= names and _asks_for_equality(trait):
            derived = _derived(trait, SELF, translator)
            relations.append([source, target, derived])
            if target in lists and derived != SELF:
                whole = _derived(trait, ["type_of", ["named", source]], translator)
                length = whole[1] if whole and whole[0] == "repeat" else applied("size", whole)
                conditions.append(applied("==", ["size", ["named", target]], length))
        else:
            conditions.append(translator.condition(trait.record("predicate"), names))
    return {
        "same_types": [each for each in same_types if len(each) > 1],
        "relations": relations,
        "conditions": [each for each in conditions if isinstance(each, list)],
    }


def _asks_for_equality(trait: Record) -> bool:
    predicate = trait.record("predicate")
    if trait.is_a("TypesMatchWith") and predicate:
        return _EQUALITY.match(predicate.text("predExpr")) is not None
    return trait.is_a("ShapedTypeMatchesElementCountAndTypes")


def _derived(trait: Record, source: Tree, translator: Translator) -> Tree:
    if not trait.is_a("TypesMatchWith"):
        return ["repeat", ["element_count", source], ["element", source]]
    known = [tree for name, tree in TRANSFORMERS.items() if trait.name == name or trait.is_a(name)]
    return known[0] if known else translator.expression(trait.text("transformer"), source)


def _declared_effects(op: Record, traits: Sequence[Record]) -> list[list[str]] | None:
    """Each is its kind, and what it is on if that is said. None if the records don't list them."""
    lists = [trait for trait in traits if trait.is_a("MemoryEffects")]
    found = [[_effect_kind(effect)] for trait in lists for effect in trait.records("effects")]
    for field, noun in (("arguments", "operand"), ("results", "result")):
        for variable, name in _variables(op, field, noun):
            found += [
                [_effect_kind(each), name] for each in variable.records("decorators") if each.is_a("MemoryEffect")
            ]
    return [list(each) for each in dict.fromkeys(map(tuple, found))] if found or lists else None


def _effect_kind(effect: Record) -> str:
    """A project's own kind of effect may change anything."""
    kind = last_part(effect.text("effect")).lower()
    return kind if kind in {each.value for each in EffectKind} else EffectKind.WRITE.value


def _results_follow(data: Data, results: Sequence[tuple[Record, str]], traits: set[str]) -> bool:
    """Whether the declarations alone give the type of every result, in which case ODS infers them."""
    if not results or any("arity" in group for group in data["results"]):
        return False
    if "SameOperandsAndResultType" in traits:
        return any("arity" not in group for group in data.get("operands", ()))
    missing = {name for record, name in results if not record.text("builderCall")}
    for _ in results:
        missing -= {name for same in data.get("same_types", ()) if set(same) - missing for name in same}
        missing -= {target for source, target, _ in data.get("relations", ()) if source not in missing}
    return not missing


def _default_dialect(op: Record, traits: Sequence[Record]) -> str | None:
    code = " ".join(
        each.text(field)
        for each in (op, *traits)
        for field in ("extraClassDeclaration", "extraClassDefinition", "extraConcreteClassDeclaration")
        if each is op or field == "extraConcreteClassDeclaration"
    )
    if returned := re.search(r'getDefaultDialect\(\)\s*\{\s*return\s+"([\w.]*)"\s*;', code):
        return returned[1]
    named = re.search(r"getDefaultDialect\(\)\s*\{\s*return\s+([\w:]+)::getDialectNamespace\(\)\s*;", code)
    dialect = op.record("opDialect")
    if named and dialect and last_part(named[1]) == dialect.name.replace("_", ""):
        return dialect.text("name")
    declared = any("getDefaultDialect" in trait.texts("alwaysOverriddenMethods") for trait in traits)
    return None if declared or "getDefaultDialect" in code else ""


def _spell_out_properties(text: str, arguments: Sequence[tuple[Record, str]]) -> str:
    """A named enum property is written `name<cases>`, which a format can say by itself."""
    for record, name in arguments:
        if record.is_a("Property") and (keyword := record.innermost("baseProperty").text("mnemonic")):
            outside_custom = rf"(custom<\w+>\((?:[^()]|\([^()]*\))*\))|\${name}\b\^?"
            text = re.sub(outside_custom, lambda found: found[1] or f"`{keyword}` `` `<` {found[0]} `>`", text)
    return text
