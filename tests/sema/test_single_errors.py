from support.mlir import analyse


def test_a_return_inside_a_branch_is_one_error():
    analysis = analyse("func.func @f(%c: i1) {\n  scf.if %c {\n    func.return\n  }\n  return\n}")
    assert [each.code for each in analysis.diagnostics()] == ["invalid-parent"]
