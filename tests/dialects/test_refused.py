"""Cases that rules refuse. Each part of a file in `refused/` marks its one error with `// error: words`."""

from dataclasses import replace
from pathlib import Path

import pytest

from mlird.dialects.binding import with_hooks
from mlird.dialects.bundled import bundled_registry
from mlird.ir.definitions import Dialect
from mlird.ir.registry import Registry
from support.mlir import check_error

CASES = {
    f"{path.stem}-{number}": case
    for path in sorted(Path(__file__).with_name("refused").glob("*.mlir"))
    for number, case in enumerate(path.read_text(encoding="utf-8").split("// -----"), 1)
}


@pytest.mark.parametrize("name", CASES)
def test_refused(name):
    check_error(CASES[name])


@pytest.mark.parametrize(
    ("trait", "words"),
    [
        ("ResultsAreBoolLike", "result #0 to be i1"),
        ("ResultsAreSignlessIntegerLike", "result #0 to be a signless integer"),
        ("OperandsAreFloatLike", "operand #0 to be a float"),
        ("OperandsAreSignlessIntegerLike", "operand #0 to be a signless integer"),
        ("ParamProducerTransformOpTrait", "each result to be a parameter"),
    ],
)
def test_traits_whose_rules_only_a_project_can_reach(trait, words):
    """MLIR's own ops lack these traits, or have constraints that refuse first. So no oracle can confirm them."""
    anything = bundled_registry().op("builtin.unrealized_conversion_cast")
    operands, results = (
        [replace(group, name="#0") for group in each] for each in (anything.operands, anything.results)
    )
    op = replace(anything, name="acme.op", operands=operands, results=results, traits=frozenset([trait]))
    registry = Registry({**bundled_registry().loaders, "acme": lambda: with_hooks(Dialect("acme", {op.name: op}))})
    source = f'%a = ub.poison : ui8\n%b = "acme.op"(%a) : (ui8) -> ui8 // error: {words}'
    check_error(source, oracle=None, registry=registry)
