"""Predicates and type builders, from C++ to the trees of `mlird.ir.predicates`. What has no translation is None."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

from mlird.ir.predicates import Tree
from mlird.ods import vocabulary
from mlird.ods.classes import Classes, dialect_name, full_name, last_part
from mlird.ods.cpp import parse_cpp
from mlird.ods.records import Record
from mlird.ods.trees import SELF, about, all_of, any_of, applied, compared, is_constant, negated

_V = TypeVar("_V")
_Names = Mapping[str, Any]
"""What each C++ name in scope stands for."""

_CONTEXT = ["context"]
_BUILTIN_NAMES = {"$_builder": _CONTEXT, "$_ctxt": _CONTEXT, "true": True, "false": False}
_CHILD = "mlird_child"
_CASTS = ("cast", "static_cast", "ArrayRef", "VectorType", "VectorType::Builder", "type_cast")


def enum_width(enum: Record) -> int:
    return enum.number("bitwidth") or int(re.sub(r"\D", "", enum.text("underlyingType")) or 32)


class Translator:
    """Translates the code of one dialect, whose C++ namespace is `scope`."""

    def __init__(self, classes: Classes, scope: str) -> None:
        self._classes = classes
        self._scope = scope
        self._known: dict[tuple[int, str], Tree] = {}

    def predicate(self, record: Record | None) -> Tree:
        """A predicate over a type or an attribute."""
        if record is None:
            return None
        key = (id(record.run), record.name)
        if key not in self._known:
            self._known[key] = self._predicate(record, (), {"$_self": SELF})
        return self._known[key]

    def condition(self, record: Record | None, declared: Collection[str]) -> Tree:
        """A predicate over an op that declares these names."""
        names = {f"${name}": ["named", name] for name in declared}
        names |= {_getter(name): ["named", name] for name in declared}
        return self._predicate(record, (), {**names, "$_op": ["op"]}) if record else None

    def expression(self, text: str, subject: Tree = SELF) -> Tree:
        return self._translate(parse_cpp(text), {"$_self": subject})

    def instance_of(self, cpp_name: str) -> Tree:
        cpp_name = cpp_name.strip()
        definition = self._classes.definitions.find(cpp_name, self._scope)
        if definition and dialect_name(definition) != "builtin":
            # A class with a `classof` of its own may claim other types too.
            if "classof" in definition.text("extraClassDeclaration"):
                return None
            return _defined_by(definition)
        if (base := self._look_up(vocabulary.CLOSED_BASES, cpp_name)) and (derived := self._classes.derived.get(base)):
            return any_of(map(_defined_by, derived))
        if (known := self._look_up(vocabulary.CLASSES, cpp_name)) is not None:
            return known
        if enum := self._classes.enum_attributes.find(cpp_name, self._scope):
            return self.predicate((enum.record("baseAttrClass") or enum).record("predicate"))
        if interface := self._classes.interfaces.find(cpp_name, self._scope):
            return ["implements", interface.text("cppInterfaceName"), False]
        return None

    def _predicate(self, record: Record, substitutions: Sequence[tuple[str, str]], names: _Names) -> Tree:
        def parsed(text: str) -> Any:
            for pattern, replacement in substitutions:
                text = text.replace(pattern, replacement)
            return parse_cpp(text)

        if record.is_a("CPred"):
            return self._translate(parsed(record.text("predExpr")), names)
        children = record.records("children")
        if record.is_a("SubstLeaves"):
            pair = (record.text("pattern"), record.text("replacement"))
            return self._predicate(children[0], (pair, *substitutions), names)
        if record.is_a("Concat"):
            around = parsed(f"{record.text('prefix')} {_CHILD} {record.text('suffix')}")
            child = {_CHILD: lambda inner: self._predicate(children[0], substitutions, inner)}
            return self._translate(around, {**names, **child})
        trees = [self._predicate(child, substitutions, names) for child in children]
        if record.is_a("MlirdCalled"):
            return ["called", record.text("words"), trees[0]]
        if record.is_a("Neg"):
            return negated(trees[0])
        return all_of(trees) if record.is_a("And") else any_of(trees) if record.is_a("Or") else None

    def _translate(self, node: Any, names: _Names) -> Tree:
        def each(*nodes: Any) -> list[Tree]:
            return [self._translate(one, names) for one in nodes]

        match node:
            case ("name", name):
                meaning = names.get(name, _BUILTIN_NAMES.get(name))
                return meaning(names) if callable(meaning) else meaning
            case ("number", digits):
                return int(digits.rstrip("uUlL"), 0)
            case ("string", text):
                return ["text", text[1:-1]]
            case ("braces", *_, ("arguments", *items)):
                return applied("list", *each(*items))
            case ("prefix", "!", operand):
                return negated(_truth(*each(operand)))
            case ("prefix", sign, operand):
                [number] = each(operand)
                return (-number if sign == "-" else ~number) if isinstance(number, int) else None
            case ("binary", left, operator, right):
                return _binary(operator, *each(left, right))
            case ("conditional", test, then, otherwise):
                return applied("if", *each(test, then, otherwise))
            case ("index", subject, position):
                return applied("at", *each(subject, position))
            case ("call", ("function", *_) as function, ("arguments", *arguments)):
                return self._body(function, each(*arguments), names)
            case ("call", ("name", name), ("arguments", items, ("function", *_) as function)):
                test = self._body(function, [SELF], _only_child(names))
                return _quantified(last_part(name), self._translate(items, names), test)
            case ("call", ("name", name), ("arguments",)) if name in names:
                return names[name]
            case ("call", ("name", name), ("arguments", *arguments)):
                return self._function(name, each(*arguments))
            case ("call", ("member", subject, name), ("arguments", *arguments)):
                return self._method(name, _cast_class(subject), *each(subject, *arguments))
        return None

    def _body(self, function: Any, arguments: Sequence[Tree], names: _Names) -> Tree:
        _, _, (_, *parameters), *statements, returned = function
        inner = {**names, **{each[-1]: value for each, value in zip(parameters, arguments, strict=False)}}
        for statement in statements:
            if statement[0] == "local":
                inner[statement[-2]] = self._translate(statement[-1], inner)
        return self._translate(returned, inner)

    def _function(self, cpp_name: str, arguments: Sequence[Tree]) -> Tree:
        name, template = _split(cpp_name)
        arguments = [each for each in arguments if each != _CONTEXT]
        match name, arguments:
            case "isa" | "isa_and_nonnull" | "isa_and_present", [subject]:
                return about(subject, any_of(map(self.instance_of, template.split(","))))
            case _, [subject] if last_part(name) == "type_isa":
                return about(subject, any_of([*map(self.instance_of, template.split(",")), vocabulary.CIRCT_ALIAS]))
            case _, [subject] if name in _CASTS:
                return subject
            case "bool", [subject]:
                return _truth(subject)
            case "APInt", [int(width), int(number)]:
                return number % (1 << width)
            case "is_contained", [["list", *options], subject] if all(map(is_constant, options)):
                return about(subject, ["among", *options])
            case "is_contained", [items, wanted] if is_constant(wanted):
                return _quantified("any_of", items, ["among", wanted])
            case "SmallVector", [count, item]:
                return applied("repeat", count, item)
            case _, [subject] if (test := self._look_up(vocabulary.FUNCTION_TESTS, name)) is not None:
                return about(subject, test)
            case _, [subject] if (derived := self._look_up(vocabulary.TYPE_FUNCTIONS, name)) is not None:
                return about(subject, derived)
            case _, [subject] if wrapper := self._look_up(vocabulary.WRAPPING_FUNCTIONS, name):
                return about(subject, _with_wrapped_scalar(self._classes.definitions.find(wrapper)))
            case "getGetValueTypeOpValueType", [subject]:
                is_range = about(subject, ["is_dialect", "!pdl.range"])
                value = ["dialect_type", "pdl.value", True]
                return applied(
                    "if", is_range, ["wrapped", ["text", "pdl.range"], ["text", "elementType"], value], value
                )
            case "getValAndBoolStructType", [subject]:
                return applied("llvm_struct", applied("list", subject, ["type", "i1"]))
            case _, [_, *_] if function := self._look_up(vocabulary.FUNCTIONS, name):
                return applied(function, *arguments)
        return self._built(cpp_name.removesuffix("::get"), arguments) if cpp_name.endswith("::get") else None

    def _method(self, cpp_name: str, owner: str, subject: Tree, *arguments: Tree) -> Tree:
        name, template = _split(cpp_name)
        if name == "getContext" or subject == _CONTEXT:
            return _CONTEXT if name == "getContext" else self._from_builder(name, template, arguments)
        if subject == ["op"]:
            return _of_op(name, arguments)
        match name, arguments:
            case "isa" | "cast", []:
                return self._function(cpp_name, [subject])
            case "hasTrait", []:
                trait = last_part(template)
                return about(subject, ["is", trait] if trait == "ValueSemantics" else ["implements", trait, False])
            case "getValue", [] if last_part(owner) in ("TypeAttr", "IntegerAttr", "ArrayAttr"):
                return applied("held_type", subject) if last_part(owner) == "TypeAttr" else subject
            case _, [] | [int()] if name in vocabulary.SIGNEDNESS_TESTS:
                return about(subject, _integer(vocabulary.SIGNEDNESS_TESTS[name], *arguments))
            case _, [] if parameter := self._parameter(owner, name):
                return applied("parameter", subject, *parameter)
            case _, [] if name in vocabulary.TESTS:
                return about(subject, vocabulary.TESTS[name])
            case "getType" | "getTypes", [] if isinstance(subject, list) and subject[0] in ("operand", "result"):
                return subject
            case _, [] if name in vocabulary.ACCESSORS:
                return applied(vocabulary.ACCESSORS[name], subject)
            case "getElementTypeBitWidth", []:
                return applied("width", applied("element", subject))
            case "front" | "back", []:
                return applied("at", subject, 0 if name == "front" else -1)
            case "getDimSize", [position]:
                is_last = position in (["+", ["rank", subject], -1], ["-", ["rank", subject], 1])
                return applied("at", applied("shape", subject), -1 if is_last else position)
            case "eq", [int(value)]:
                return compared("==", applied("unsigned_value", subject), value)
            case "cloneWith", [["list"], element]:
                return applied("with_element", subject, element)
            case _, [_, *_] if name in vocabulary.MODIFIERS:
                return applied(vocabulary.MODIFIERS[name], subject, *arguments)
        return None

    def _parameter(self, owner: str, getter: str) -> list[Tree]:
        """The name of the parameter that a method of a dialect's type or attribute returns, and any numeric default."""
        definition = self._classes.definitions.find(owner, self._scope)
        if definition and dialect_name(definition) != "builtin":
            for declared, name in definition.arguments("parameters"):
                default = declared.text("defaultValue") if isinstance(declared, Record) else ""
                if _getter(name) == getter:
                    return [["text", name], int(default)] if default.isdecimal() else [["text", name]]
        if self._look_up(vocabulary.CPP_DEFINED, owner) and re.fullmatch(r"get\w+Type", getter):
            return [["text", getter[3].lower() + getter[4:]]]
        return []

    def _from_builder(self, name: str, template: str, arguments: Sequence[Tree]) -> Tree:
        if name in ("getType", "getIntegerType"):
            return self._built(template or "IntegerType", arguments)
        scalar = re.fullmatch(r"get(I\d+|B?F\d+|TF32|Index|None)Type", name)
        return ["type", scalar[1].lower()] if scalar else None

    def _built(self, cpp_class: str, arguments: Sequence[Tree]) -> Tree:
        """What `cpp_class::get` gives."""
        definition = self._classes.definitions.find(cpp_class, self._scope)
        if definition and dialect_name(definition) != "builtin":
            return _built_from_definition(definition, arguments)
        match last_part(cpp_class), arguments:
            case "IntegerType", [int(width)]:
                return ["type", f"i{width}"]
            case "IntegerType", [int(width), bool(signed)]:
                return ["type", f"{'s' if signed else 'u'}i{width}"]
            case "IntegerType", [width]:
                return applied("integer", width)
            case name, [] if name in vocabulary.SCALAR_CLASSES:
                return ["type", vocabulary.SCALAR_CLASSES[name]]
            case _, [] if written := self._look_up(vocabulary.CPP_DEFINED, cpp_class):
                return ["dialect_type", written[1:], True]
        return None

    def _look_up(self, table: Mapping[str, _V], cpp_name: str) -> _V | None:
        name = _unqualified(cpp_name)
        return table.get(f"{_unqualified(self._scope)}::{name}", table.get(name))


def _defined_by(definition: Record) -> Tree:
    is_type = definition.is_a("TypeDef")
    if name := full_name(definition):
        return ["is_dialect", ("!" if is_type else "#") + name]
    return all_of([["in_dialect", f"!{dialect_name(definition)}"], None]) if is_type else None


def _with_wrapped_scalar(wrapper: Record | None) -> Tree:
    if not (wrapper and (name := full_name(wrapper)) and (parameters := wrapper.arguments("parameters"))):
        return None
    return ["with_scalar", SELF, ["wrapped", ["text", name], ["text", parameters[0][1]], ["element_or_self", SELF]]]


def _built_from_definition(definition: Record, arguments: Sequence[Tree]) -> Tree:
    name, parameters = full_name(definition), definition.arguments("parameters")
    written = re.sub(r"[\s`^()?]|qualified", "", definition.text("assemblyFormat"))
    if not name or not definition.is_a("TypeDef"):
        return None
    if not arguments:
        defaulted = all(isinstance(each, Record) and each.text("defaultValue") for each, _ in parameters)
        return ["dialect_type", name, not parameters] if defaulted else None
    if len(arguments) != 1 or len(parameters) != 1 or arguments[0] is None:
        return None
    declared, parameter = parameters[0]
    if isinstance(declared, Record) and declared.text("defaultValue") == str(arguments[0]):
        return ["dialect_type", name, False]
    if written == f"<${parameter}>" or name == "pdl.range":
        return ["wrapped", ["text", name], ["text", parameter], arguments[0]]
    return None


def _binary(operator: str, left: Tree, right: Tree) -> Tree:
    if operator in ("&&", "||"):
        return (all_of if operator == "&&" else any_of)([_truth(left), _truth(right)])
    if operator in ("==", "!=", "<", "<=", ">", ">="):
        return compared(operator, left, right)
    if operator == "|" and isinstance(left, int) and isinstance(right, int):
        return left | right
    return applied(operator, left, right)


def _truth(tree: Tree) -> Tree:
    """What it means where C++ wants a `bool`."""
    match tree:
        case ["named", name]:
            return ["present", name]
        case ["self"]:
            return True
        case ["&", subject, int(mask)]:
            return about(subject, negated(["within_bits", ~mask]))
    return tree


def _quantified(quantifier: str, items: Tree, test: Tree) -> Tree:
    if test is None or quantifier not in ("all_of", "any_of", "none_of"):
        return None
    every = about(items, ["all", test if quantifier == "all_of" else negated(test)])
    return negated(every) if quantifier == "any_of" else every


def _only_child(names: _Names) -> _Names:
    """In a loop's body the subject is the item, so what the outer names stand for is out of reach."""
    return {_CHILD: names.get(_CHILD)}


def _of_op(method: str, arguments: Sequence[Tree]) -> Tree:
    match method, arguments:
        case "getOperand" | "getResult", [int(position)]:
            return [method[3:].lower(), position]
        case "getNumOperands" | "getNumResults", []:
            return ["count", method[6:].lower()]
    return None


def _integer(signedness: str | None, width: Tree = None) -> Tree:
    return ["is_integer", signedness, width] if None in (signedness, width) else ["is_type", f"{signedness}i{width}"]


def _cast_class(node: Any) -> str:
    match node:
        case ("call", ("name", name) | ("member", _, name), _) if last_part(name) in ("cast", "type_cast"):
            return _split(name)[1]
    return ""


def _split(cpp_name: str) -> tuple[str, str]:
    """A name and its template arguments."""
    name, _, template = cpp_name.partition("<")
    return _unqualified(name), template.rpartition(">")[0].strip()


def _unqualified(cpp_name: str) -> str:
    return re.sub(r"^(?:::)?(?:mlir::|llvm::)?", "", cpp_name.strip())


def _getter(name: str) -> str:
    return "get" + re.sub(r"(?:^|_)([a-z])", lambda letter: letter[1].upper(), name)
