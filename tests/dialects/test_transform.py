import pytest

from support.mlir import check_error, check_valid, errors, type_of

HELPERS = """
transform.named_sequence @matcher(%a: !op {transform.readonly}) -> !op { transform.yield %a : !op }
transform.named_sequence @action(%a: !op {transform.consumed}) { transform.yield }
"""


def library(definitions):
    return f"""
!op = !transform.any_op
!value = !transform.any_value
!size = !transform.param<i64>
module attributes {{transform.with_named_sequence}} {{
{HELPERS}
{definitions}
}}"""


def script(body):
    return library(f"transform.named_sequence @main(%op: !op, %size: !size) {{\n{body}\ntransform.yield\n}}")


def test_valid_syntax():
    check_valid(
        script("""
        %a = transform.include @matcher failures(propagate) (%op) : (!op) -> !transform.op<"scf.for">
        %b = transform.collect_matching @matcher in %op : (!op) -> !op
        %c = transform.foreach_match restrict_root in %op @matcher -> @action : (!op) -> !op
        %d = transform.sequence %op, %size : (!op, !size) -> !op failures(suppress) {
        ^bb0(%root: !op, %extra: !size):
          yield %root : !op
        }
        transform.sequence %op : !op failures(propagate) { ^bb0(%root: !op): }
        transform.foreach %op, %size : !op, !size { ^bb0(%one: !op, %other: !size): }
        transform.alternatives %op : !op { ^bb0(%x: !op): }, { ^bb0(%y: !op): }
        transform.apply_patterns to %op { transform.apply_patterns.canonicalization } : !op
        %e = transform.apply_registered_pass "cse" with options = {"a-b" = %size, c = [1, %size, "d"], e = true}
          to %op : (!op, !size, !size) -> !op
        %f = transform.get_operand %op[except(0, -1)] : (!op) -> !value
        %g = transform.get_result %op[all] : (!op) -> !value
        %h = transform.structured.split %op after 16 {dimension = 0} : !op
        %i = transform.structured.split %op after %size {dimension = 1, multiway} : !op, !size
        %j:3 = transform.structured.multitile_sizes %op {dimension = 0, target_size = 3} : (!op) -> !size
        %k:2 = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 9} : (!op) -> !op
        %l:2 = transform.structured.tile_using_forall %op num_threads *(%size) : (!op, !size) -> (!op, !op)
        %m:2 = transform.structured.tile_using_forall %op tile_sizes [%size, 2] : (!op, !size) -> (!op, !op)
        %n:3 = transform.structured.tile_using_for %op tile_sizes [0, [4], %size] : (!op, !size) -> (!op, !op, !op)
        %o:2 = transform.structured.fuse %op tile_sizes [2, 4] interchange [1, 0] {use_forall} : (!op) -> (!op, !op)
        %p = transform.structured.generalize %op : (!op) -> !op
        %q:2 = transform.match.structured %op : (!op) -> (!size, !op) {
        ^bb0(%matched: !op):
          transform.match.structured.dim %matched[0, 1] {parallel} : !op
          %rank = transform.match.structured.rank %matched : (!op) -> !size
          %user = transform.match.structured.result %matched[0] {any} : (!op) -> !op
          transform.match.structured.yield %rank, %user : !size, !op
        }
        transform.tune.alternatives<"first"> selected_region = 1 { transform.yield }, { transform.yield }
        transform.tune.alternatives<"second"> selected_region = %size : !size { transform.yield }
        """)
    )


def test_one_type_stands_for_all_sizes():
    source = script(
        "%a, %b, %c = transform.structured.multitile_sizes %op {dimension = 0, target_size = 3} : (!op) -> !size"
    )
    assert type_of(source, "%c") == "!transform.param<i64>"


def test_splitting_a_handle_only_reads_it():
    check_valid(
        library("""
        transform.named_sequence @f(%a: !op {transform.readonly}, %b: !op, %size: !size {transform.readonly}) {
          %parts:2 = transform.split_handle %a : (!op) -> (!op, !op)
          %padded:3 = transform.structured.pad %b pad_to_multiple_of [%size] {padding_dimensions = [0]}
            : (!op, !size) -> (!op, !op, !op)
          transform.yield
        }""")
    )


def test_other_projects_add_handles_and_ops():
    body = """
    %a = transform.include @matcher failures(propagate) (%op) : (!op) -> !acme.handle
    transform.apply_patterns to %op { transform.apply_patterns.acme.simplify } : !op
    """
    assert errors(script(body)) == []


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("transform.include @nothing failures(propagate) () : () -> ()", "no named sequence '@nothing'"),
        ("transform.include @action failures(propagate) (%size) : (!size) -> ()", "operand #0 to have type"),
        ("%a = transform.include @matcher failures(propagate) (%op) : (!op) -> !size", "to be an op handle"),
        ("transform.collect_matching @action in %op : (!op) -> ()", "marked {transform.readonly}"),
        ("%a = transform.foreach_match in %op @action -> @action : (!op) -> !op", "expects 1 '@action' result"),
        ("%a = transform.foreach_match in %op @matcher -> @gone : (!op) -> !op", "no named sequence '@gone'"),
        ("transform.sequence %op : !op failures(propagate) { ^bb0(%a: !size): }", "an op handle as its first"),
        ("%a = transform.sequence %op : !op -> !op failures(propagate) { ^bb0(%b: !op): }", "expects 0 results"),
        ("transform.sequence %op, %op : !op, !op failures(propagate) { ^bb0(%a: !op, %b: !size): }", "argument #1"),
        ('transform.tune.alternatives<"a"> selected_region = 1 { transform.yield }', "but has 1 region"),
        ("transform.foreach %op : !op { ^bb0(%a: !value): }", "block argument #0 to have type"),
        ("transform.apply_patterns to %op { transform.apply_cse to %op : !op } : !op", "only ops that name patterns"),
        ("%a = transform.match.structured.rank %op : (!op) -> !size", "must stand directly in"),
        ("%a = transform.structured.generalize %op : !op", "expected '('"),
        ("%a:2 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!op) -> (!op, !op)", "3 results"),
        ("%a = transform.structured.interchange %op iterator_interchange = [1, 1] : (!op) -> !op", "a permutation"),
        ("%a:2 = transform.structured.tile_using_forall %op : (!op) -> (!op, !op)", "has neither"),
        ("%a:3 = transform.structured.pad %op {nofold_flags = [2]} : (!op) -> (!op, !op, !op)", "0 or 1"),
        ("%a = transform.get_result %op[0, 0] : (!op) -> !value", "at most once"),
        ("%a:2 = transform.split_handle %op : (!op) -> (!op, !size)", "an op handle like its operand"),
        ("%a = transform.num_associations %op : (!op) -> !transform.param<i32>", "!transform.param<i64>"),
        ('%a = transform.apply_registered_pass "cse" with options = {a = 1, a = 2} to %op : (!op) -> !op', "twice"),
    ],
)
def test_errors_in_scripts(op, words):
    check_error(script(f"{op} // error: {words}"))


@pytest.mark.parametrize(
    "definitions",
    [
        "transform.named_sequence @f(%a: !op) -> !op {\ntransform.yield // error: expects 1 operand\n}",
        "transform.named_sequence private @f(!op) // error: needs its argument #0 marked",
        "transform.named_sequence private @f(!op {transform.readonly, transform.consumed}) // error: both",
        """transform.named_sequence @f(%a: !op {transform.readonly}) { // error: 'transform.loop.unroll' consumes it
          transform.loop.unroll %a {factor = 2} : !op
          transform.yield
        }""",
        """transform.named_sequence @f(%a: !op) { // error: must end with 'transform.yield'
          transform.apply_cse to %a : !op
        }""",
        """transform.named_sequence @f(%a: !transform.op<"scf.for">) {
          transform.apply_cse to %a : !transform.op<"scf.if"> // error: is used here as
          transform.yield
        }""",
        """transform.sequence failures(propagate) { // error: '%a' is consumed twice
        ^bb0(%a: !op):
          transform.loop.unroll %a {factor = 2} : !op
          transform.loop.unroll %a {factor = 2} : !op
        }""",
        "module {\ntransform.named_sequence private @f() // error: 'transform.with_named_sequence'\n}",
        """module attributes {transform.with_named_sequences} { // error: but found 'transform.with_named_sequences'
          transform.named_sequence private @f()
        }""",
    ],
)
def test_errors_in_libraries(definitions):
    check_error(library(definitions))


def test_a_parameter_holds_integers():
    check_valid("func.func private @f(!transform.param<ui8>)")
    check_error("func.func private @f(!transform.param<f32>) // error: at most 64 bits")


def test_a_conversion_has_one_type_converter():
    conversion = "transform.apply_conversion_patterns to %op {{{}\n}} with type_converter {{\n{}}} : !op"
    converter = "transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter\n"
    check_valid(script(conversion.format("", converter)))
    check_error(script(conversion.format(" // error: but found 2", converter * 2)))


@pytest.mark.parametrize(
    "op",
    [
        '%0 = structured.match ops{["a.b"]} in %h : (!transform.any_op) -> !transform.any_op',
        "%0 = gpu.map_forall_to_blocks %h : (!transform.any_op) -> !transform.any_op",
        "transform.apply_patterns to %h { apply_patterns.canonicalization } : !transform.any_op",
    ],
)
def test_an_op_with_dots_needs_its_prefix_too(op):
    check_error(f"""
        transform.sequence failures(propagate) {{
        ^bb0(%h: !transform.any_op):
          {op} // error: needs its dialect here: write 'transform.
        }}
    """)


def test_another_dialect_may_share_the_rest_of_a_name():
    assert errors("%0 = param.constant 1 : i32") == []
