import re
from pathlib import Path

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ide.mlir import manual, usage
from mlird.ide.mlir.snippets import snippet
from support.mlir import analyse, check_valid

CORE = "builtin func arith math index cf scf affine memref tensor bufferization vector linalg".split()  # noqa: SIM905
FILLED_IN = Path(__file__).with_name("snippets_filled_in.mlir").read_text(encoding="utf-8")
REGISTRY = bundled_registry(frozenset())
STOP = re.compile(r"\$\{\d+(?::(?:\\.|[^}])*|\|[^|]*\|)?\}|\$0")


def shape(definition, form, results):
    """A snippet without the op's name and its blanks' names, as a pattern for text without spaces."""
    text = snippet(definition, "", form, results, REGISTRY) or ""
    # A blank holds a list of names, types or numbers. One on a line of its own holds ops.
    blank = r'(?:[\w%#!,."<>\[\]?]|\(f32\)->)*?'
    lines = [
        ".*?" if STOP.fullmatch(line.strip()) else blank.join(map(re.escape, STOP.split(line.replace(" ", "").strip())))
        for line in text.split("\n")
    ]
    return "".join(lines).replace(rf"\{{{blank}\}}", r"\{.*?\}")


def test_the_examples_are_valid():
    check_valid(FILLED_IN, round_trip=False)


def test_every_snippet_of_the_core_dialects_is_valid_once_filled_in():
    shown = set()
    for op in analyse(FILLED_IN).trees[0].root.walk():
        if op.block and op.form.definition:
            text = "".join(FILLED_IN[op.span()[1] : op.offset + op.width].split())
            results = sum(op.form.result_counts)
            for form in usage.fitting(op.form.definition, results):
                if re.fullmatch(shape(op.form.definition, form, results), text):
                    shown.add(shape(op.form.definition, form, 1))
    definitions = [definition for name in CORE for definition in REGISTRY.dialect(name).ops.values()]
    assert [each.name for each in definitions if not usage.usages(each)] == []
    forms = [(definition, form) for definition in definitions for form in usage.usages(definition)]
    assert [
        each.name + form.shown() for each, form in forms if not form.is_exact or shape(each, form, 1) not in shown
    ] == []


@pytest.mark.parametrize("dialect", sorted(REGISTRY.loaders))
def test_every_op_has_well_formed_snippets(dialect):
    for definition in REGISTRY.dialect(dialect).ops.values():
        for form in usage.usages(definition):
            text = snippet(definition, definition.name, form, 2, REGISTRY) or ""
            assert not re.search("[`«»$]", STOP.sub("", text)), text


def test_each_written_form_belongs_to_an_op():
    assert [name for name in manual._data("usages") if REGISTRY.op(name) is None] == []


def test_an_op_whose_syntax_is_partly_unknown_gets_no_snippet():
    definition = REGISTRY.op("amdgpu.mfma")
    assert [snippet(definition, "mfma", form, 1, REGISTRY) for form in usage.usages(definition)] == [None]
