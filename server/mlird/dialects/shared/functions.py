"""Functions, calls and returns."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import Types, arrow_to, blame, mismatch
from mlird.dialects.shared.origins import find_referent
from mlird.ir import types
from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DialectAttr,
    DictionaryAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.definitions import Field, Spelling
from mlird.ir.form import Form
from mlird.ir.tree import Argument, Op
from mlird.ir.types import FunctionType, Type
from mlird.sema.context import Context, declared_here, entry_block
from mlird.sema.problems import Problem
from mlird.sema.rules import ContextRule
from mlird.sema.symbols import is_symbol_table
from mlird.skeleton.patterns import VISIBILITIES
from mlird.syntax.builtin_types import starts_type
from mlird.syntax.op_parser import OpParser
from mlird.text.diagnostics import Severity
from mlird.text.plurals import counted

hooks = Hooks()

_CLASSES: dict[str, type[Attribute]] = {
    "Array": ArrayAttr, "String": StringAttr, "SymbolRef": SymbolRefAttr, "FlatSymbolRef": SymbolRefAttr,
}  # fmt: skip


class Signature:
    __slots__ = ("arguments", "inputs", "results", "variadic")

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        """Empty if the inputs have no names."""
        self.inputs: list[Type] = []
        self.results: list[Type] = []
        self.variadic = False


def read_visibility(p: OpParser) -> None:
    if visibility := p.optional_keyword(VISIBILITIES):
        p.attributes["sym_visibility"] = StringAttr(visibility)


def read_signature(p: OpParser, may_be_variadic: bool = False) -> Signature:
    """`(%name: type {attributes}, ...) -> (type {attributes}, ...)`. Stores `arg_attrs` and `res_attrs`."""
    signature = Signature()

    def attributes() -> Attribute:
        return DictionaryAttr(p.dictionary() if p.at("{") else {})

    def parameter() -> Attribute | None:
        if signature.variadic:
            p.fail("'...' must be the last parameter")
        if may_be_variadic and p.accept("..."):
            signature.variadic = True
            return None
        argument = p.argument() if signature.arguments or (p.at("%") and not signature.inputs) else None
        signature.inputs.append(p.colon_type() if argument else p.type())
        found, location = attributes(), p.optional_location()
        if argument:
            argument.type, argument.location = signature.inputs[-1], location
            signature.arguments.append(argument)
        return found

    def result() -> Attribute:
        signature.results.append(p.type())
        return attributes()

    store_part_attributes(p, "arg_attrs", [each for each in p.bracketed("(", parameter) if each is not None])
    if p.accept("->"):
        if p.at("("):
            store_part_attributes(p, "res_attrs", p.bracketed("(", result))
        else:
            signature.results.append(p.type())
    return signature


def store_part_attributes(p: OpParser, name: str, dictionaries: list[Attribute]) -> None:
    if any(isinstance(each, DictionaryAttr) and each.entries for each in dictionaries):
        p.attributes[name] = ArrayAttr(dictionaries)


def read_body(p: OpParser, signature: Signature) -> None:
    """The op's only region, if it is there."""
    if p.at("{"):
        start = p.pos
        region = p.region(p.definition.regions[0].name, signature.arguments)
        if not region.blocks and region.closed:
            p.fail("the body of a function can't be empty; leave out the braces to declare one", start)


def read_function(p: OpParser) -> None:
    """`visibility @name(parameters) -> results attributes {...} { body }`"""
    read_visibility(p)
    p.symbol_name()
    signature = read_signature(p)
    if not signature.results and not p.on_new_line() and (p.at(":") or p.at("!") or starts_type(p.peek_keyword())):
        p.expected("'->' before the result's type")
    p.attributes["function_type"] = TypeAttr(types.function(signature.inputs, signature.results))
    read_function_attributes(p, "sym_name", "sym_visibility", "function_type")
    read_body(p, signature)


def read_function_attributes(p: OpParser, *implied: str) -> None:
    """`attributes {...}`, if it is there. It may not have the names that the function's header gives."""
    start, before = p.pos, [p.attributes.get(name) for name in implied]
    p.attr_dict_with_keyword()
    for name, value in zip(implied, before, strict=True):
        if p.attributes.get(name) is not value:
            message = f"'{name}' belongs in the function's header, not among its attributes"
            p.report(start, p.end, "duplicate-attribute", message)
    if p.end > start:
        for name, found in list(p.attributes.items()):
            if (declared := p.definition.fields.get(name)) and _is_dropped(declared, found):
                message = f"MLIR drops '{name}' without a word: it expects {declared.constraint.summary}"
                p.report(start, p.end, "attribute-value", message, Severity.WARNING)
                del p.attributes[name]


def _is_dropped(declared: Field, found: Attribute) -> bool:
    """A function's parser stores an optional attribute only if it is of the declared class."""
    kind = DialectAttr if declared.spelling is Spelling.DIALECT_ATTRIBUTE else _CLASSES.get(declared.storage)
    return declared.optional and kind is not None and not isinstance(found, (kind, UnknownAttr))


def signature_of(function: Op) -> FunctionType:
    return function.form.type_attribute("function_type", FunctionType)


def check_return(op: Op, function: Op, results: Types) -> Problem | None:
    name = function.form.attributes.get("sym_name")
    source = f"the results of '@{name.value}'" if isinstance(name, StringAttr) else "the function's results"
    message = mismatch(op.form.operand_types, results, "operand", source)
    if message and not results and not function.form.generic:
        message += f"; to return a value, add '{arrow_to(op.form.operand_types)}' after the function's parameters"
    return blame(op, message, "return-mismatch", declared_here(function))


def find_callee(op: Op, context: Context, kind: str, attribute: str = "callee") -> Op | Problem:
    return find_referent(op, context, op.form.attributes.get(attribute), kind, noun="function")


def call_rule(kind: str) -> ContextRule:
    """For a call that passes all its operands to an op named `kind`."""

    def call_matches_callee(op: Op, context: Context) -> Problem | None:
        callee = find_callee(op, context, kind)
        if isinstance(callee, Problem):
            return callee
        signature = signature_of(callee)
        return check_call(op, callee, op.form.operand_types, signature.inputs, signature.results)

    return call_matches_callee


def check_call(op: Op, callee: Op, arguments: Types, inputs: Types, results: Types) -> Problem | None:
    name = f"'@{callee.form.attribute('sym_name', StringAttr).value}'"
    message = mismatch(arguments, inputs, "argument", f"the parameters of {name}")
    message = message or mismatch(op.form.result_types, results, "result", f"the results of {name}")
    return blame(op, message, "call-mismatch", declared_here(callee))


@hooks.context_rule("FunctionOpInterface")
def entry_block_matches_signature(op: Op, context: Context) -> Problem | None:
    if len(op.regions) != 1 or not op.form.definition or not op.form.definition.bundled:
        return None
    inputs, found = signature_of(op).inputs, entry_block(op.regions[0]).argument_types
    # A kernel's memory attributions follow its parameters.
    found = found[: len(inputs)] if op.name == "gpu.func" else found
    return blame(op, mismatch(found, inputs, "block argument", "its signature"), "block-arguments")


@hooks.rule("FunctionOpInterface")
def part_attributes_fit(form: Form) -> str | None:
    for name, noun in (("arg_attrs", "parameter"), ("res_attrs", "result")):
        if name not in form.attributes:
            continue
        dictionaries = form.attribute(name, ArrayAttr).elements
        for each in dictionaries:
            for key in each.entries if isinstance(each, DictionaryAttr) else ():
                if "." not in key:
                    return f"expects the attributes of a {noun} to start with a dialect's name, but found '{key}'"
        signature = form.type_attribute("function_type", FunctionType)
        count = len(signature.inputs if noun == "parameter" else signature.results)
        if len(dictionaries) != count:
            return f"expects '{name}' to cover {counted(count, noun)}, but it covers {len(dictionaries)}"
    return None


@hooks.rule("SymbolOpInterface")
def visibility_is_known(form: Form) -> str | None:
    visibility = form.attribute("sym_visibility", StringAttr).value
    return (
        None if visibility in VISIBILITIES else f"expects a public, private or nested symbol, but found '{visibility}'"
    )


@hooks.context_rule("SymbolOpInterface")
def symbol_stands_in_table(op: Op, context: Context) -> str | None:
    if op.form.symbol is None or (op.parent and is_symbol_table(op.parent)):
        return None
    parent = context.parent(op)
    # Only MLIR's own ops are sure to have been written for a version that has this rule.
    bundled = all(each.form.definition and each.form.definition.bundled for each in (op, parent))
    return f"defines a symbol, so it must stand in a symbol table, not in '{parent.name}'" if bundled else None
