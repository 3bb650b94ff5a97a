"""Typing in real VS Code with its default settings, key by key, while the suggestion list opens and closes."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.code_server import SUGGEST_AS_IF_TYPED
from support.mlir import check_valid

SUM = """\
func.func @sum(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %c0) -> (index) {
    %next = arith.addi %acc, %i : index
    scf.yield %next : index
  }
  return %r : index
}
"""
# Its names start as the new ones do, so that a list would offer them.
SUM_ROWS = "func.func private @sum_rows(index)\n"


class Typist:
    """Waits as a person does: until the list shows what they mean to take, or until it has settled."""

    def __init__(self, editor):
        from playwright.sync_api import expect

        self.editor, self.keyboard, self.expect = editor, editor.page.keyboard, expect
        self.list = editor.page.locator(".suggest-widget.visible")

    def type(self, text):
        for part in re.split(r"([\t\n])", text):
            if part in ("\t", "\n"):
                self.editor.page.wait_for_timeout(300)
                self.expect(self.editor.lines).not_to_contain_text("%%")
                self.keyboard.press("Tab" if part == "\t" else "Enter")
            else:
                self.keyboard.type(part, delay=40)

    def rush(self, text):
        """Looks at no list."""
        for character in text:
            self.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(character, character))

    def offer(self, typed, label):
        self.type(typed)
        try:
            self.expect(self.list).to_be_visible(timeout=5_000)
        except AssertionError:
            # On a busy machine VS Code drops a list that comes after the last key.
            self.keyboard.press(SUGGEST_AS_IF_TYPED)
        self.expect(self.list.locator(".focused .label-name")).to_have_text(label)

    def choose(self, typed, label, key="Tab"):
        self.offer(typed, label)
        self.keyboard.press(key)

    def saved_text(self):
        self.keyboard.press("Control+s")
        self.expect(self.editor.page.locator(".tab.dirty")).to_have_count(0)
        return self.editor.file.read_text(encoding="utf-8")


@pytest.fixture
def typist(vscode):
    def start(text, name="sum.mlir", settings=None):
        # The squiggle tells that the server runs.
        typist = Typist(vscode(name, text + "?", settings=settings))
        typist.expect(typist.editor.problems).to_have_text(re.compile(r"\s*1\s+0"))
        typist.editor.focus()
        typist.keyboard.press("Control+End")
        typist.keyboard.press("Backspace")
        return typist

    return start


def test_a_loop_is_written_with_snippets(typist):
    keys = typist("")
    keys.choose("func.f", "func.func")
    keys.type("sum\tn\tindex\tindex\t")
    keys.choose("%c0 = arith.cons", "arith.constant")
    keys.type("0\tindex\n")
    keys.choose("%c1 = arith.cons", "arith.constant", "Enter")
    keys.type("1\tindex\n")
    keys.choose("%r = scf.fo", "scf.for")
    keys.type("%i\tc0\tn\t%c1\tacc\tc0\tindex\t")
    keys.choose("%next = arith.addi", "arith.addi")
    keys.choose("ac", "%acc")
    keys.type("\ti\tindex\tnext\t\tr\t")
    text = keys.saved_text()
    assert text == SUM.rstrip()
    check_valid(text, round_trip=False)
    keys.expect(keys.editor.errors).to_have_count(0)


def test_snippets_in_a_body_spare_the_blanks_around_it(typist):
    keys = typist("")
    keys.choose("func.f", "func.func")
    keys.type("f\tt\ti1\ti1\t")
    keys.choose("%r = linalg.gener", "linalg.generic")
    keys.rush("0\t\tt\ti1\tt\ti1\tx\tf32\ty\tf32\t")
    keys.choose("%s = arith.negf", "arith.negf")
    keys.rush("x\tf32\ts\t\tr\t")
    assert keys.saved_text().splitlines()[1:] == [
        '  %r = linalg.generic {indexing_maps = [0], iterator_types = ["parallel"]} ins(%t : i1) outs(%t : i1) {',
        "  ^bb0(%x: f32, %y: f32):",
        "    %s = arith.negf %x : f32",
        "    linalg.yield %s : f32",
        "  } -> (i1)",
        "  return %r : i1",
        "}",
    ]


def test_each_op_of_a_long_body_gets_its_own_blanks(typist):
    keys = typist("")
    keys.choose("func.f", "func.func")
    keys.type("f\tn\ti1\ti1\t")
    for number in range(18):
        keys.choose(f"%{number} = arith.ori", "arith.ori")
        keys.rush("n\tn\ti1\n")
    assert keys.saved_text().count(" = arith.ori %n, %n : i1\n") == 18


def test_typing_does_not_wait_for_the_server(typist, tmp_path):
    @contextmanager
    def lag():
        (tmp_path / "lag").touch()
        yield
        (tmp_path / "lag").unlink()

    command = [
        sys.executable,
        "-P",
        str(Path(__file__).parents[1] / "support/lagging_server.py"),
        str(tmp_path / "lag"),
    ]
    head = "func.func @f(%flags: i1, %flag: i1, %a: f32, %b: f32) {\n"
    end = "  return\n}\n"
    keys = typist(head + end, settings={"mlird.serverCommand": command})
    keys.editor.click(head.strip(), "{")
    keys.keyboard.press("End")
    keys.choose("\n%x = arith.sele", "arith.select")
    keys.offer("f", "%flags")
    with lag():
        keys.rush("lag\t%a\t%b\t")
        keys.expect(keys.editor.lines).to_contain_text("%flag, %a, %b :")
    keys.offer("f", "f32")
    with lag():
        keys.rush("32\n")
    keys.offer("%y = arith.constant 1 : i", "index")
    with lag():
        keys.rush("4\n")
    keys.offer("r", "return")
    with lag():
        keys.rush("eturn")
        keys.expect(keys.list).to_have_count(0)
        keys.rush("\n// done")
    body = "  %x = arith.select %flag, %a, %b : f32\n  %y = arith.constant 1 : i4\n  return\n  // done\n"
    assert keys.saved_text() == head + body + end


def test_tab_leads_past_the_end_of_a_toy_declaration(typist):
    keys = typist("", "sum.toy")
    keys.choose("de", "def")
    keys.type("main\t\t")
    keys.choose("va", "var")
    keys.type("a\t1\t\n# done")
    assert keys.saved_text() == "def main() {\n  var a = 1;\n  # done\n}"


def test_a_loop_is_written_out_in_full(typist):
    keys = typist(SUM_ROWS)
    keys.type("func.func @sum(%n: index) -> index {\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n")
    keys.choose("%r = scf.for %i = %c0 to %n step %c1 it", "iter_args")
    keys.type("(%acc = %c0) -> (index) {\n%next = arith.addi %acc, %i : index\nscf.yield %next : index")
    keys.keyboard.press("ArrowDown")
    keys.type("\nreturn %r : index")
    keys.keyboard.press("Control+End")
    keys.type("\nfunc.func @g(%n: index) {\ncf.br ^bb1\n^bb1:\nscf.for %i = %n to %n step %n {\nscf.yield\n// done")
    keys.keyboard.press("ArrowDown")
    keys.type("\nreturn\n// done")
    text = keys.saved_text()
    assert text == SUM_ROWS + SUM + (
        "func.func @g(%n: index) {\n  cf.br ^bb1\n  ^bb1:\n  scf.for %i = %n to %n step %n {\n"
        "    scf.yield\n    // done\n  }\n  return\n  // done\n}"
    )
    check_valid(text, round_trip=False)
    keys.expect(keys.editor.errors).to_have_count(0)
    keys.expect(keys.editor.page.locator(".parameter-hints-widget.visible")).to_have_count(0)


def test_typing_and_formatting_keep_a_files_width_and_the_loops_stick_to_the_top(typist):
    def nest(unit):
        loops = [f"{unit * depth}scf.for %{name} = %n to %n step %n {{" for depth, name in ((1, "row"), (2, "column"))]
        body = [f"{unit * 3}acme.op"] * 80
        return "\n".join(
            ["func.func @f(%n: index) {", *loops, *body, unit * 2 + "}", unit + "}", unit + "return", "}\n"]
        )

    keys = typist(nest(" " * 4).replace("    return", " return"))
    keys.expect(keys.editor.page.locator('[id="status.editor.indentation"]')).to_contain_text("Spaces: 4")
    keys.editor.run("Format Document")
    keys.expect(keys.editor.page.locator(".view-line", has_text=re.compile(r"^\s{4}return$"))).to_have_count(1)
    assert keys.saved_text() == nest(" " * 4)
    keys.editor.page.mouse.wheel(0, -300)
    keys.expect(keys.editor.page.locator(".sticky-line-content")).to_contain_text(["@f", "%row", "%column"])
