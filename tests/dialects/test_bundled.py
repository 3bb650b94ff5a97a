import re
import subprocess
import sys

from mlird.dialects.bundled import CATALOG, bundled_registry
from mlird.ir.formats import Literal
from support.mlir import ORACLE, needs_oracle


def test_every_definition_loads():
    registry = bundled_registry()
    dialects = [registry.dialect(name) for name in registry.loaders]
    ops = [op for dialect in dialects for op in dialect.ops.values()]
    parametric = [each for dialect in dialects for each in (*dialect.types.values(), *dialect.attributes.values())]
    assert sum(bool(op.source) for op in ops) == 2633
    assert {"llvm.ptr", "arith.fastmath", "toy.struct"} <= {each.name for each in parametric}
    assert [op.name for op in ops if op.implicit_terminator == "" or op.default_dialect is None] == []
    assert [op.name for op in ops if "HasParent" in op.traits and not op.parents] == []


@needs_oracle
def test_every_upstream_dialect_is_there():
    shown = subprocess.run([ORACLE, "--show-dialects"], capture_output=True, text=True, check=True).stdout
    names = set(shown.partition(":")[2].strip().split(","))
    assert {name for name in names - set(bundled_registry().loaders) if not name.startswith("test")} == set()


def test_catalog_holds_no_prose_or_code():
    for path in CATALOG.glob("*.json"):
        assert not re.search(r'"(summary|description|documentation)":|::|\$_', path.read_text("utf-8")), path.name


def test_dialects_can_be_left_out():
    assert bundled_registry(frozenset({"arith"})).op("arith.addi") is None
    assert bundled_registry(frozenset({"arith"})).op("func.call") is bundled_registry().op("func.call")
    assert bundled_registry(frozenset()) is bundled_registry()


def test_named_enum_property_is_spelled_out():
    group = next(each for each in bundled_registry().op("llvm.add").format if hasattr(each, "present"))
    assert group.present[0] == Literal("overflow")


def test_loading_needs_no_lark():
    code = "import sys, mlird.dialects.bundled as b; b.bundled_registry().op('llvm.add'); print('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"
