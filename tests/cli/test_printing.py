PROGRAM = "def main() {\n  print(transpose([[1, 2]]));\n}\n"


def test_emit_and_its_options(mlird):
    plain = mlird("emit", "a.toy", files={"a.toy": PROGRAM})
    assert plain.returncode == 0
    assert "to tensor<*xf64>\n" in plain.stdout
    assert "to tensor<2x1xf64>\n" in mlird("emit", "--infer-shapes", "-", stdin=PROGRAM).stdout
    assert 'loc("a.toy":2:3)' in mlird("emit", "--debuginfo", "a.toy").stdout


def test_a_refusal_is_located_and_prints_no_ir(mlird):
    done = mlird("emit", "a.toy", files={"a.toy": "def main() {\n  print(typo);\n}\n"})
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("a.toy:2:9: error: ")


def test_emit_takes_only_toy(mlird):
    done = mlird("emit", "a.mlir", files={"a.mlir": "module {}\n"})
    assert done.returncode == 2
    assert "takes a Toy program" in done.stderr


def test_generic_form_of_mlir(mlird):
    done = mlird("generic", "-", stdin="func.func @f() {\n  return\n}\n")
    assert done.stdout.startswith('"builtin.module"() ({\n')
    assert '"func.return"() : () -> ()\n' in done.stdout


def test_generic_form_of_toy(mlird):
    done = mlird("generic", "--debuginfo", "a.toy", files={"a.toy": PROGRAM})
    assert '"toy.print"(%1) : (tensor<*xf64>) -> () loc("a.toy":2:3)\n' in done.stdout


def test_emit_knows_mlir_by_an_extension_in_capitals(mlird):
    result = mlird("emit", "A.MLIR", files={"A.MLIR": "module {}"})
    assert result.returncode == 2 and "this is MLIR" in result.stderr
