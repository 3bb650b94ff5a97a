import subprocess
import sys
from pathlib import Path

from mlird.dialects.binding import with_hooks
from mlird.dialects.coverage import Reading, bundled_coverage, coverage, with_current_table
from mlird.ir.definitions import Constraint, Dialect, Field, OpDef, Spelling
from mlird.ir.formats import Custom, Directive, Variable

PAGE = Path(__file__).parents[2] / "docs" / "dialects.md"
FALLBACKS = []
"""The bundled ops that are left to the reader of unknown ops."""


def test_ops_that_fall_back():
    assert [op for each in bundled_coverage().values() for op in each.fallbacks] == FALLBACKS


def test_each_way_of_reading():
    secret = Field("secret", Constraint("", "", lambda _: None), Spelling.UNKNOWN)
    ops = [
        OpDef("my.plain", format=(Directive("attr-dict"),), bundled=False),
        OpDef("my.generic", bundled=False),
        OpDef("my.cpp", has_custom_syntax=True, bundled=False),
        OpDef("my.custom", format=(Custom("Mine", ()), Custom("DynamicIndexList", ())), bundled=False),
        OpDef("my.field", fields={"secret": secret}, format=(Variable("secret"),), bundled=False),
    ]
    assert bundled_coverage()["func"].readings["func.func"] is Reading.HAND_WRITTEN
    found = coverage(with_hooks(Dialect("my", {op.name: op for op in ops}, bundled=False)))
    assert found.fallbacks == {"my.cpp": "a parser in C++", "my.custom": "custom<Mine>", "my.field": "$secret"}
    assert (found.known, found.count(Reading.FORMAT), found.count(Reading.GENERIC)) == (2, 1, 1)


def test_table_is_current():
    page = PAGE.read_text("utf-8")
    assert page == with_current_table(page), "run: python -m mlird.dialects.coverage docs/dialects.md"


def test_page_without_markers_is_left_alone(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Notes\n")
    command = [sys.executable, "-m", "mlird.dialects.coverage", page]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, page.read_text()) == (2, "# Notes\n")
    assert "coverage: begin" in done.stderr
