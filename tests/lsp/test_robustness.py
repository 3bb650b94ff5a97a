"""Unfinished, deep, huge and oddly saved files, with every feature asked."""

import codecs
import gc
from collections import Counter
from pathlib import Path

import pytest

from mlird.tasks.threads import call_deep
from mlird.text.limits import MAX_NESTING
from support.requests import ask_everything, no_internal_errors, opened

FIXTURES = sorted(
    path for path in (Path(__file__).parents[2] / "fixtures").rglob("*") if path.suffix in (".mlir", ".toy")
)
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)


def codes(answers):
    return [each["code"] for each in answers["diagnostics"] if each["severity"] == 1]


@each_fixture
def test_typing_a_fixture_one_character_at_a_time(path):
    text, document = path.read_text(encoding="utf-8"), opened("", path.name)
    with no_internal_errors():
        for offset, character in enumerate(text):
            document.edit(offset, offset, character)
            document.refresh()
            # In a long file, every request at every key would take a minute.
            if (len(text) - 1 - offset) % (1 + len(text) // 400) == 0:
                answers = ask_everything(document, offset + 1)
    assert answers["diagnostics"] == ask_everything(opened(text, path.name), 0)["diagnostics"]


SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no-final-newline": str.rstrip,
    "bom": lambda text: codecs.BOM_UTF8.decode() + text,
    "tabs": lambda text: text.replace("\n  ", "\n\t"),
}


@each_fixture
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_files_as_users_save_them(path, form):
    def findings(text):
        document = opened(text, f"naïve 文/{path.name}")
        buffer, answers = document.buffer, ask_everything(document, 0)
        found = [(buffer.line_of(e.start), buffer.slice(e.start, e.end), e.message) for e in document.diagnostics()]
        hints = [(hint["position"]["line"], hint["label"]) for hint in answers["inlayHint"]]
        return found, hints, answers["foldingRange"], len(answers["semanticTokens/full"]["data"])

    text = path.read_text(encoding="utf-8")
    assert findings(SAVED_FORMS[form](text)) == findings(text)


def attribute(opener, core, closer):
    return lambda depth: f'"a.b"() {{x = {opener * depth}{core}{closer * depth}}} : () -> ()\n'


def typed(opener, closer):
    return lambda depth: f'%v = "a.b"() : () -> {opener * depth}i1{closer * depth}\n"a.c"(%v) : (i8) -> ()\n'


NESTINGS = {
    "modules.mlir": lambda depth: "module {\n" * depth + "}\n" * depth,
    "loops.mlir": lambda depth: "scf.execute_region {\n" * depth + "scf.yield }\n" * depth,
    "generic.mlir": lambda depth: '"a.b"() ({\n' * depth + "}) : () -> ()\n" * depth,
    "arrays.mlir": attribute("[", "1", "]"),
    "dictionaries.mlir": attribute("{a = ", "1", "}"),
    "locations.mlir": lambda depth: '"a.b"() : () -> () loc(' + '"n"(' * depth + "unknown" + ")" * (depth + 1),
    "affine.mlir": lambda depth: f"#m = affine_map<(i) -> ({'(' * depth}i{')' * depth})>\n",
    "tuples.mlir": typed("tuple<", ">"),
    "llvm.mlir": typed("!llvm.array<1 x ", ">"),
    "literal.toy": lambda depth: f"def main() {{ var a = {'[' * depth}1{']' * depth}; print(a); }}",
    "calls.toy": lambda depth: f"def main() {{ print({'transpose(' * depth}1{')' * depth}); }}",
}


@pytest.mark.parametrize("name", NESTINGS)
def test_nesting_works_up_to_the_limit_and_names_it_above(name):
    def errors(depth):
        text = NESTINGS[name](depth)
        with no_internal_errors():
            document = opened(text, name)
            ask_everything(document, 1)
            return codes(ask_everything(document, len(text) // 2))

    assert call_deep(lambda: errors(MAX_NESTING - 2)) == errors(3)
    assert call_deep(lambda: errors(MAX_NESTING * 3)) == ["nesting-too-deep"]


HUGE = 999_999_999_999_999_999


@pytest.mark.parametrize(
    "text",
    [
        f"%a:{HUGE} = acme.op\nacme.use %a#{HUGE - 1}",
        f'%a:{HUGE} = "acme.op"() : () -> i1',
        f"%a:{HUGE} = arith.constant 1 : i32",
        f"%a = arith.constant dense<1> : tensor<{HUGE}x{HUGE}xi8>",
        f'%a = arith.constant dense<"0x00"> : vector<{HUGE}xi8>',
        f"%a = arith.constant 1 : i{HUGE}",
        f"%a = arith.constant 1{'0' * 5000} : i16000000",
        f"%a = llvm.mlir.zero : !llvm.array<{HUGE} x i8>",
        f'%a = "memref.alloc"() <{{operandSegmentSizes = array<i32: {HUGE}, 0>}}> : () -> memref<1xi8>',
    ],
    ids=lambda text: text[:40],
)
def test_huge_numbers_allocate_nothing(text):
    with no_internal_errors():
        document = opened(text, "a.mlir")
        assert all("internal-error" not in str(ask_everything(document, offset)) for offset in (1, 27, len(text) - 2))


CHANGING = {
    "a.mlir": """
        !t{0} = vector<{0}xi8>
        func.func @f{0}(%a{0}: !t{0}) {{
          d{0}.op {{k{0} = #d.a<{0}>}} : !d.t<{0}>
          %b = arith.addi %a{0}, %gone{0} : i32
          arith.op{0}
          return
        }}
    """,
    "a.toy": "def f{0}(a) {{ return a * gone{0}; }}\ndef main() {{ var b<{0}> = 1; print(f{0}(b)); }}\n",
}


@pytest.mark.parametrize("name", CHANGING)
def test_nothing_is_kept_of_earlier_texts_and_closed_files(name):
    document = opened("", name)

    def objects_after(numbers):
        for number in numbers:
            document.edit(0, len(document.buffer), CHANGING[name].format(number))
            document.refresh()
            ask_everything(document, 50)
            opened(CHANGING[name].format(-number), name).diagnostics()
        gc.collect()
        return Counter(type(each) for each in gc.get_objects() if str(type(each).__module__).startswith("mlird"))

    before = objects_after(range(10, 15))
    assert objects_after(range(15, 60)) - before == {}
