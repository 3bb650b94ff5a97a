from mlird.dialects.bundled import bundled_registry
from mlird.ir.definitions import EffectKind
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.roles import Role
from mlird.view.operations import Viewer
from mlird.view.spans import written_parts

TEXT = """\
#m = affine_map<(d0) -> (d0)>
func.func @f(%a: memref<4xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %x = memref.load %a[%i] : memref<4xf32>
    %y = arith.addf %x, %x : f32
    acme.use %y {map = #m, depth = 2} to !acme.sink<1> loc("a":1:2)
  }
  scf.for %i = %n to %n step %n {
    %x = memref.load %a[%i] : memref<4xf32>
  }
  linalg.copy ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}
"""


def read():
    view = Viewer(bundled_registry(frozenset())).read(TEXT, Chunk(0, len(TEXT), Role.SOURCE))
    ops = {}
    for op in view.walk():
        ops.setdefault(op.name, []).append(op)
    return view, ops


def test_what_the_text_leaves_out_is_there_and_the_tree_stays_as_it_is():
    view, ops = read()
    assert [op.name for op in view.walk() if view.is_implied(op)] == [
        "builtin.module",
        "scf.yield",
        "scf.yield",
        "linalg.yield",
    ]
    assert view.operands(ops["linalg.yield"][0])[0].type.text == "f32"
    assert not any(op.name.endswith("yield") for op in view.tree.root.walk())


def test_users():
    view, ops = read()
    [x], [y] = view.results(ops["memref.load"][0]), view.results(ops["arith.addf"][0])
    assert [(use.op.name, use.operand) for use in view.users(x)] == [("arith.addf", 0), ("arith.addf", 1)]
    assert [use.op.name for use in view.users(y)] == ["acme.use"]
    assert view.users(view.results(ops["memref.load"][1])[0]) == ()


def test_attributes_include_defaults_and_are_unknown_without_the_syntax():
    view, ops = read()
    assert view.attributes(ops["arith.addf"][0])["fastmath"].text == "#arith.fastmath<none>"
    assert view.attributes(ops["acme.use"][0]) is None


def test_effects_are_those_of_the_body_or_unknown():
    view, ops = read()
    assert view.effects(ops["arith.addf"][0]) == set()
    assert [view.effects(op) for op in ops["scf.for"]] == [None, {EffectKind.READ}]


def test_the_spans_of_types_and_attributes():
    view, ops = read()

    def parts(name):
        return [(TEXT[each.start : each.end], each.key) for each in written_parts(view, ops[name][0])]

    assert parts("acme.use") == [("#m", "map"), ("2", "depth"), ("!acme.sink<1>", None)]
    assert parts("func.func") == [("@f", None), ("memref<4xf32>", None), ("index", None)]
