"""Dialects own their hooks."""

import json

import pytest

from mlird.cli.main import main
from mlird.dialects import bundled
from mlird.dialects.binding import SHARED, TRAIT_HOMES, hooks_of, with_hooks
from mlird.dialects.bundled import CATALOG, bundled_registry
from mlird.dialects.hooks import Hooks
from mlird.ir.hooks import HookTable, Subject
from mlird.ir.registry import Registry
from mlird.text.diagnostics import Severity
from support.hook_keys import check_keys
from support.mlir import analyse

DATA = json.loads((CATALOG / "arith.json").read_bytes())
SOURCE = """
func.func @f(%a: i32) {
  %0 = arith.addi %a, %a : i32
  %1 = arith.muli %0, %gone : i32
  return
}
"""


def declaring(kind, *keys, **options):
    hooks = Hooks()
    getattr(hooks, kind)(*keys, **options)(lambda *_: 1 / 0)
    return HookTable(hooks.declared)


@pytest.mark.parametrize(
    ("kind", "key", "options"),
    [
        ("rule", "arith.adi", {}),
        ("rule", "math.absf", {}),
        ("context_rule", "NoSuchTrait", {}),
        ("context_rule", "SymbolOpInterface", {}),
        ("syntax", "arith.fastmath", {}),
        ("type_syntax", "arith.fastmath", {}),
        ("type_syntax", "math.thing", {"unlisted": True}),
        ("directive", "NoSuchDirective", {}),
    ],
)
def test_a_key_that_names_nothing_is_refused(kind, key, options):
    with pytest.raises(ValueError, match=f"'{key}' names no"):
        check_keys(declaring(kind, key, **options), DATA)


@pytest.mark.parametrize("path", sorted(CATALOG.glob("*.json")), ids=lambda path: path.stem)
def test_every_hook_names_a_definition(path):
    check_keys(hooks_of(path.stem), json.loads(path.read_bytes()))


def test_an_op_has_one_syntax():
    with pytest.raises(ValueError, match="more than one syntax"):
        check_keys(declaring("syntax", "arith.addi", "arith.addi"), DATA)


def test_shared_traits_have_hooks_at_home():
    assert [trait for trait, home in TRAIT_HOMES.items() if not hooks_of(home).of(Subject.OP, trait)] == []
    keys = {hook.key for hook in hooks_of(SHARED).hooks if hook.kind.subject is not Subject.DIRECTIVE}
    assert keys == {trait for trait, home in TRAIT_HOMES.items() if home == SHARED}


def test_no_module_is_left_out_of_its_package():
    for path in CATALOG.parent.glob("*/*.py"):
        if "\nhooks = Hooks()" in path.read_text(encoding="utf-8"):
            package = path.parent.name
            joined = {id(hook) for hook in hooks_of(package).hooks}
            assert {id(hook) for hook in hooks_of(f"{package}.{path.stem}").hooks} <= joined, path


def test_definitions_do_not_change():
    with pytest.raises(AttributeError):
        bundled_registry().op("arith.addi").default_dialect = "arith"


@pytest.mark.provokes_failure
@pytest.mark.parametrize("kind", ["rule", "context_rule", "syntax"])
def test_a_hook_that_raises_is_reported_and_hides_nothing_else(kind, monkeypatch, tmp_path, capsys):
    faulty = with_hooks(bundled_registry().dialect("arith"), declaring(kind, "arith.addi"))
    registry = Registry({**bundled_registry().loaders, "arith": lambda: faulty})
    monkeypatch.setattr(bundled, "_registry", lambda _: registry)
    analysis = analyse(SOURCE)
    found = [each for each in analysis.diagnostics() if not each.faded]
    assert [(each.code, each.severity, analysis.buffer.slice(each.start, each.end)) for each in found] == [
        ("internal-error", Severity.WARNING, "arith.addi"),
        ("undefined-value", Severity.ERROR, "%gone"),
    ]

    (tmp_path / "a.mlir").write_text(SOURCE.replace("%gone", "%a"))
    assert main(["check", str(tmp_path / "a.mlir")]) == 2
    printed = capsys.readouterr()
    assert "a.mlir:3:8" in printed.out
    assert "mlird failed with ZeroDivisionError" in printed.err
