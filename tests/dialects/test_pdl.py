import pytest

from support.mlir import check_error, check_valid, type_of

PATTERN = """
pdl.pattern @swap : benefit(1) {
  %t = type
  %ts = types
  %a = attribute : %t
  %x = operand
  %inner = operation "a.inner"(%x : !pdl.value) {"k" = %a} -> (%ts : !pdl.range<type>)
  %all = results of %inner
  %one = results 0 of %inner -> !pdl.value
  %root = operation(%all, %one : !pdl.range<value>, !pdl.value)
  rewrite %root {
    %joined = range %x, %all : !pdl.value, !pdl.range<value>
    %empty = range : !pdl.range<type>
    replace %root with (%joined : !pdl.range<value>)
  }
}
"""
MATCHER = """
%loads_arith = arith.constant 0 : i32
pdl_interp.func @match(%op: !pdl.operation, %a: !pdl.attribute) {
  %vs = pdl_interp.get_results of %op : !pdl.range<value>
  %v = pdl_interp.extract 0 of %vs : !pdl.value
  %t = pdl_interp.get_value_type of %v : !pdl.type
  %ts = pdl_interp.get_value_type of %vs : !pdl.range<type>
  %joined = pdl_interp.create_range %t, %ts : !pdl.type, !pdl.range<type>
  %new = pdl_interp.create_operation "a.b"(%v : !pdl.value) {"k" = %a} -> (%t : !pdl.type)
  %other = pdl_interp.create_operation "arith.addi" -> <inferred>
  pdl_interp.foreach %each : !pdl.value in %vs {
    pdl_interp.continue
  } -> ^next
^next:
  pdl_interp.switch_operand_count of %op to dense<[0, 1]> : vector<2xi32>(^end, ^end) -> ^end
^end:
  pdl_interp.finalize
}
"""


@pytest.mark.parametrize(
    ("source", "types"),
    [
        (PATTERN, {"%all": "!pdl.range<value>", "%joined": "!pdl.range<value>", "%inner": "!pdl.operation"}),
        (MATCHER, {"%each": "!pdl.value", "%joined": "!pdl.range<type>"}),
    ],
)
def test_syntax_and_types(source, types):
    check_valid(source)
    assert {name: type_of(source, name) for name in types} == types


@pytest.mark.parametrize(
    ("comment", "body"),
    [
        ("// error: end with a 'pdl.rewrite'", "%r = operation"),
        ("// error: end with a 'pdl.rewrite'", ""),
        ("// error: at least one 'pdl.operation'", 'rewrite with "f"'),
        ("// error: only ops of the pdl dialect", '%c = arith.constant 1 : i32\n%r = operation\nrewrite %r with "f"'),
        ("// error: connected", '%r = operation\n%s = operation\nrewrite %r with "f"(%s : !pdl.operation)'),
        ("", '%t = type // error: matches nothing\n%r = operation\nrewrite %r with "f"'),
        ("", '%r = operation\n%s = operation // error: matches nothing\n%v = result 0 of %s\nrewrite %r with "f"'),
        ("", "%r = operation\nrewrite %r // error: expects a body"),
        ("", '%r = operation\nrewrite %r with "f" { // error: can\'t have a body\nerase %r\n}'),
        ("", "%r = operation\nrewrite %r {\n%n = operation // error: an op name\n}"),
        ("", '%r = operation\nrewrite %r {\napply_native_rewrite "f" // error: argument or result\n}'),
        ("", "%r = operation\nrewrite %r {\n%n = range : !pdl.range<i32> // error: 'attribute'\n}"),
        (
            "",
            "%r = operation\nrewrite %r {\n%t = type\n%n = range %t, %r : !pdl.type, !pdl.operation // error: each\n}",
        ),
    ],
)
def test_mistakes_in_patterns(comment, body):
    check_error(f"pdl.pattern : benefit(1) {{ {comment}\n{body}\n}}")


@pytest.mark.parametrize(
    "line",
    [
        'pdl_interp.switch_operation_name of %op to ["a.b", "a.c"](^end) -> ^end // error: 2 blocks',
        "%v = pdl_interp.extract 0 of %op : !pdl.value // error: !pdl.range<value>\npdl_interp.finalize",
        "%t = pdl_interp.get_value_type of %op : !pdl.type // error: !pdl.value\npdl_interp.finalize",
    ],
)
def test_mistakes_in_matchers(line):
    check_error(f"pdl_interp.func @f(%op: !pdl.operation) {{\n{line}\n^end:\npdl_interp.finalize\n}}")
