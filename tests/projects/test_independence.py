"""No file's verdict depends on the files and projects that were read before it."""

import json
import subprocess
import sys
from pathlib import Path

import mlird
from support.projects import codes, dialect, learnt, needs_llvm, op, using, write

# In a process of its own, since the fault to catch is state that lasts as long as the process.
READ_IN_ORDER = """
import json, sys
from pathlib import Path
from support.projects import Document, Language, learnt

workspace, still_open, verdicts = None, [], {}
for path in map(Path, sys.argv[1:]):
    workspace = learnt(path.parent, workspace)
    still_open.append(Document(workspace, path.read_text(), Language.MLIR, path))
    still_open[-1].refresh()
    verdicts[path.stem] = [each.code for each in still_open[-1].diagnostics() if each.severity == 1]
print(json.dumps(verdicts))
"""
CAST = """
func.func @f(%p: vector<4x!llvm.ptr<1>>) {
  %q = "llvm.bitcast"(%p) : (vector<4x!llvm.ptr<1>>) -> vector<4x!llvm.ptr<2>>
  return
}
"""
COORDINATES = """
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%t: tensor<8x8xf32, #csr>) {
  %c = "sparse_tensor.coordinates"(%t) <{level = 5 : index}> : (tensor<8x8xf32, #csr>) -> memref<?xindex>
  return
}
"""
PRODUCER = """
def Producer : NativeOpTrait<"ParamProducerTransformOpTrait"> { let cppNamespace = "::mlir::transform"; }
def D_MakeOp : Op<D, "make", [Producer]> { let results = (outs AnyType:$result); }
"""


def verdicts_in_order(paths):
    folders = [str(Path(__file__).parents[1]), str(Path(mlird.__file__).parents[1])]
    script = f"import sys; sys.path[:0] = {folders!r}\n{READ_IN_ORDER}"
    return json.loads(subprocess.run([sys.executable, "-c", script, *paths], stdout=subprocess.PIPE, check=True).stdout)


def check_both_orders(root, files, expected):
    write(root, files)
    paths = [root / name for name in files if name.endswith(".mlir")]
    assert verdicts_in_order(paths) == verdicts_in_order(paths[::-1]) == expected


def test_types_do_not_leak_between_projects(root):
    files = {
        "bare/mlird.toml": 'without = ["llvm", "sparse_tensor"]',
        "bare/opaque_cast.mlir": CAST,
        "bare/opaque_level.mlir": COORDINATES,
        "full/mlird.toml": "",
        "full/cast.mlir": CAST,
        "full/level.mlir": COORDINATES,
    }
    check_both_orders(root, files, {"opaque_cast": [], "opaque_level": [], "cast": ["op-rule"], "level": ["op-rule"]})


@needs_llvm
def test_a_trait_brings_its_rules(root):
    files = {
        "Acme.td": dialect("acme", PRODUCER),
        "own.mlir": '%0 = "acme.make"() : () -> i32',
        "other.mlir": "%0 = transform.param.constant 1 -> !transform.param<i64>",
    }
    check_both_orders(root, files, {"own": ["op-rule"], "other": []})


@needs_llvm
def test_a_copy_of_a_dialect_keeps_the_hooks_of_ops_with_the_same_shape(root):
    transpose = """def D_T : Op<D, "transpose"> {
      let arguments = (ins F64Tensor:$input); let results = (outs F64Tensor);
      let assemblyFormat = "`(` $input `:` type($input) `)` attr-dict `to` type(results)";
    }"""
    source = """
    func.func @f(%x: tensor<2x3xf64>) {
      %0 = toy.transpose(%x : tensor<2x3xf64>) to tensor<2x3xf64>
      return
    }"""
    workspace = learnt(write(root, {"Toy.td": dialect("toy", transpose, op("print"))}))
    assert codes(workspace, source) == ["op-rule"]
    assert codes(workspace, using("toy.print")) == []
    assert codes(learnt(write(root, {"Toy.td": dialect("toy", transpose.replace("$input", "$x"))})), source) == []
