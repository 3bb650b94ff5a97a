import pytest

from support.mistakes import with_mistake
from support.mlir import check_error, check_valid

PROGRAM = """
ml_program.global private @fixed(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global public mutable @state : tensor<?xf32> {note}
ml_program.global nested @far(#ml_program.extern : tensor<2xi8>) : tensor<2xi8>
ml_program.func private @outside(i32) -> i32
module {
  ml_program.func @step(%x: tensor<?xf32>) -> tensor<?xf32> {
    %b = ml_program.global_load @state : tensor<?xf32>
    ml_program.global_store @state = %x : tensor<?xf32>
    ml_program.return %b : tensor<?xf32>
  }
}
ml_program.subgraph @graph() -> tensor<?xf32> {
  %a = ml_program.global_load_const @fixed : tensor<4xi32>
  %t = ml_program.token
  %v, %u = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<?xf32>
  %w = ml_program.global_store_graph @state = %v ordering(%t, %u -> !ml_program.token) : tensor<?xf32>
  ml_program.output %v : tensor<?xf32>
}
"""


def test_valid_program():
    check_valid(PROGRAM)


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (PROGRAM, ("(dense<4> : tensor<4xi32>)", "", "needs an initial value")),
        (PROGRAM, ("global private @fixed", "global @fixed", "'private'")),
        (PROGRAM, ("load @state", "load @stat", "no global '@stat'")),
        (PROGRAM, ("load_const @fixed : tensor<4xi32>", "load_const @state : tensor<?xf32>", "is mutable")),
        (PROGRAM, ("store @state", "store @fixed", "a mutable global")),
        (PROGRAM, ("const @fixed : tensor<4xi32>", "const @fixed : tensor<?xi32>", "the type tensor<4xi32>")),
        (PROGRAM, ("output %v : tensor<?xf32>", "output", "1 operand")),
    ],
    ids=lambda value: value[2] if isinstance(value, tuple) else "",
)
def test_mistakes_in_programs(source, mistake):
    check_error(with_mistake(source, *mistake))
