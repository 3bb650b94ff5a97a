import pytest

from support.mlir import check_error, check_valid, errors, type_of

NVIDIA, HOST, NONE = (f"#acc.device_type<{name}>" for name in ("nvidia", "host", "none"))
INDEPENDENT = f"attributes {{independent = [{NONE}]}}"
CONTROL = "control(%k : index) = (%n : index) to (%n : index) step (%n : index)"
COPY = "%c = acc.copyin varPtr(%m : memref<f32>) -> memref<f32>\n"
RECIPE = """
acc.private.recipe @own : memref<f32> init {
^bb0(%a: memref<f32>):
  acc.yield %a : memref<f32>
}
"""


def in_function(body):
    parameters = "%m: memref<f32>, %o: memref<f32>, %i: i32, %n: index, %b: i1, %f: f32"
    return f"{RECIPE}func.func @f({parameters}) {{\n{body}\nreturn\n}}"


def test_data_ops_and_compute_constructs():
    check_valid(
        in_function(f"""
        %r = acc.bounds extent(%n : index) stride(%n : index)
        {COPY}
        %d = acc.create var(%o : memref<f32>) varType(tensor<f32>) bounds(%r) async([{HOST}], %i : i32) -> memref<f32>
        %p = acc.private varPtr(%m : memref<f32>) recipe(@own) -> memref<f32>
        acc.parallel combined(loop) async wait private(%p : memref<f32>) dataOperands(%c : memref<f32>)
            num_gangs({{%i : i32, %n : index}} [{NVIDIA}], {{%i : i32}}) num_workers(%i : i32 [{HOST}], %n : index) {{
          acc.yield
        }}
        acc.kernels wait([{HOST}], {{devnum: %i : i32, %n : index}} [{NVIDIA}], {{%i : i32}}) {{
          acc.terminator
        }}
        acc.serial async(%i : i32) wait({{%i : i32}}) {{
          acc.yield
        }}
        acc.enter_data async wait dataOperands(%c : memref<f32>)
        acc.exit_data async(%i : i32) wait(%i, %n : i32, index) dataOperands(%c : memref<f32>)
        acc.wait(%i : i32) async
        acc.copyout accPtr(%c : memref<f32>) async to varPtr(%m : memref<f32>)
        acc.delete accVar(%d : memref<f32>) bounds(%r) async(%i : i32)
        acc.atomic.capture {{
          acc.atomic.read %o = %m : memref<f32>, memref<f32>, f32
          acc.atomic.update %m : memref<f32> {{
          ^bb0(%x: f32):
            acc.yield %x : f32
          }}
        }}
        """)
    )


def test_loops():
    clauses = [
        "combined(kernels) gang worker vector",
        f"gang([{HOST}]) worker([{HOST}], %i : i32) vector(%i : i32 [{NVIDIA}])",
        f"gang([{HOST}], {{num=%i : i32, static=%n : index}} [{NVIDIA}])",
        f"tile({{%i : i32, %i : i32}}, {{%n : index}} [{HOST}])",
    ]
    loops = [f"acc.loop {each} {CONTROL} {{\nacc.yield\n}} {INDEPENDENT}" for each in clauses]
    container = f"acc.loop {{\nscf.for %j = %n to %n step %n {{\n}}\nacc.yield\n}} {INDEPENDENT}"
    source = in_function("\n".join([*loops, container]))
    check_valid(source)
    assert type_of(source, "%k") == "index"


def test_routines():
    check_valid(f"""
        acc.routine @a func(@f) bind("x" [{HOST}], @g) gang nohost
        acc.routine @b func(@f) gang([{HOST}], dim: 1 : i64 [{NVIDIA}]) implicit
        acc.routine @c func(@f) worker([{HOST}]) vector([{NVIDIA}])
        acc.routine @d func(@f) seq
    """)


def test_types_of_other_dialects_need_no_recipe():
    source = "func.func @f(%p: !a.ref) {\n%q = acc.private varPtr(%p : !a.ref) -> !a.ref\nreturn\n}"
    assert errors(source) == []


@pytest.mark.parametrize(
    "body",
    [
        "%r = acc.bounds stride(%n : index) // error: an 'extent' or an 'upperbound'",
        "%c = acc.copyin (%m : memref<f32>) -> memref<f32> // error: 'varPtr'",
        "%c = acc.copyin varPtr(%m : memref<f32>) -> memref<i32> // error: on the device as on the host",
        "%c = acc.copyin varPtr(%m : memref<f32>) varType(memref<f32>) -> memref<f32> // error: points to",
        COPY[:-1] + " {dataClause = #acc<data_clause acc_create>} // error: but found 'acc_create'",
        COPY[:-1] + " {modifiers = #acc<data_clause_modifier zero>} // error: but found 'zero'",
        "%p = acc.private varPtr(%m : memref<f32>) -> memref<f32> // error: a 'recipe' clause",
        "%p = acc.private varPtr(%m : memref<f32>) recipe(@lost) -> memref<f32> // error: '@lost'",
        "%p = acc.reduction varPtr(%m : memref<f32>) recipe(@own) -> memref<f32> // error: is a 'acc.private.recipe'",
        "acc.data { // error: an operand or a 'defaultAttr'\nacc.terminator\n}",
        "acc.data dataOperands(%m : memref<f32>) { // error: a block argument\nacc.terminator\n}",
        "acc.kernels {\nacc.shutdown // error: runs on the host\nacc.terminator\n}",
        "acc.atomic.capture {} // error: found 0",
        "acc.atomic.update %m : memref<f32> {} // error: 1 argument",
        "acc.update // error: at least one value",
        "acc.declare_exit // error: a 'token'",
        "acc.set // error: 'default_async'",
        COPY + "acc.update dataOperands(%c : memref<f32>) // error: comes from 'acc.copyin'",
        COPY + "acc.serial private(%c : memref<f32>) { // error: 'acc.private'\nacc.yield\n}",
        COPY + "acc.exit_data wait_devnum(%i : i32) dataOperands(%c : memref<f32>) // error: values to wait for",
        "acc.wait async(%i : i32) attributes {async} // error: found both",
        f"acc.serial async(%i : i32) {{ // error: found both\nacc.yield\n}} attributes {{asyncOnly = [{NONE}]}}",
        "acc.parallel num_gangs({%i : i32, %i : i32, %i : i32, %i : i32}) { // error: at most 3\nacc.yield\n}",
        "acc.parallel {\nacc.init // error: runs on the host\nacc.yield\n}",
        f"acc.loop {CONTROL} {{ // error: 'independent' and 'seq' to list\nacc.yield\n}}",
        f"acc.loop gang {CONTROL} {{ // error: can't have 'gang'\nacc.yield\n}} attributes {{seq = [{NONE}]}}",
        f"acc.loop gang([{HOST}, {HOST}]) {CONTROL} {{ // error: 'host' again\nacc.yield\n}} {INDEPENDENT}",
        f"acc.loop {{ // error: expects 1 loop inside\nacc.yield\n}} {INDEPENDENT}",
        f"acc.loop {{ // error: expects a body\n}} {INDEPENDENT}",
        "acc.loop control(%k : i32) = (%i, %i : i32, i32) to (%i : i32) step (%i : i32) { // error: 1 value, one\n}",
        "acc.atomic.read %m = %m : memref<f32>, memref<f32>, f32 // error: into itself",
        "acc.atomic.write %m = %i : memref<f32>, i32 // error: element type f32",
        "acc.atomic.update %m : memref<f32> { // error: 1 yielded value\n^bb0(%x: f32):\nacc.yield\n}",
        "acc.atomic.update %m : memref<f32> { // error: type f32\n^bb0(%x: i32):\nacc.yield %x : i32\n}",
        "acc.atomic.capture { // error: 2 atomic ops\nacc.atomic.write %m = %f : memref<f32>, f32\n}",
        """acc.atomic.capture {
          acc.atomic.read %o = %m : memref<f32>, memref<f32>, f32 // error: the next op on '%o'
          acc.atomic.write %o = %f : memref<f32>, f32
        }""",
    ],
)
def test_mistakes(body):
    check_error(in_function(body))


@pytest.mark.parametrize(
    "source",
    [
        "acc.routine @r func(@f) gang seq // error: one level of parallelism",
        "acc.private.recipe @r : i32 init { // error: it is empty\n}",
        "acc.private.recipe @r : i32 init { // error: type i32\n^bb0(%a: f32):\nacc.yield\n}",
        """acc.reduction.recipe @r : i32 reduction_operator <add> init { // error: 1 combined value
        ^bb0(%a: i32):
          acc.yield %a : i32
        } combiner {
        ^bb0(%a: i32, %b: i32):
          acc.yield
        }""",
    ],
)
def test_mistakes_in_declarations(source):
    check_error(source)
