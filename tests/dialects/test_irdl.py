import pytest

from support.mlir import check_error, check_valid


def test_syntax():
    check_valid("""
        irdl.dialect @d {
          irdl.type @bare
          irdl.attribute @pair {
            %any = irdl.any
            irdl.parameters(first: %any, second: %any)
          }
          irdl.operation @op {
            %any = irdl.any
            %body = irdl.region(%any) with size 1
            irdl.operands(a: optional %any, b: %any)
            irdl.results()
            irdl.regions(body: %body)
            irdl.attributes {"k" = %any}
          }
        }
    """)


@pytest.mark.parametrize(
    ("comment", "body"),
    [
        ("", "irdl.operands(1) // error: a word"),
        ("", "irdl.operands(a: %any, a: %any) // error: 'a' again"),
        ("", "irdl.results(a.b: %any) // error: letters, digits"),
        ("", '%b = irdl.base "a.b" // error: starts with'),
        ("", "%r = irdl.region with size 0 // error: at least 1"),
        ("", "%b = irdl.base @d::@gone // error: no type or attribute"),
        ("", "%b = irdl.parametric @d::@op<> // error: but found 'irdl.operation'"),
        ("// error: in both", "irdl.operands(a: %any)\nirdl.results(a: %any)"),
    ],
)
def test_mistakes(comment, body):
    check_error(f"irdl.dialect @d {{\nirdl.operation @op {{ {comment}\n%any = irdl.any\n{body}\n}}\n}}")
