"""Leaving out constants, resources and locations."""

from mlird.cutting.stripping import ELIDED, Parts, stripped
from support.cutting import text, viewer
from support.mlir import check_valid

NUMBERS = f"dense<[{', '.join(['1'] * 8)}]>"
MODEL = text(f"""
    #file = loc("a.py":1:2)
    #kept = loc("attribute")
    #weights = dense<"0x{"01" * 8}"> : tensor<8xi8>
    // {NUMBERS} loc(#file)
    func.func @f(%a: i8 loc(#file)) attributes {{acme.note = "{NUMBERS} loc(x)", acme.at = #kept}} {{
      %0 = arith.constant {NUMBERS} : tensor<8xi32> loc(#call)
      %1 = arith.constant #weights
      %2 = arith.constant dense<7> : tensor<8xi32>
      %3 = arith.constant dense_resource<blob> : tensor<1xi8>
      return loc(unknown)
    }} loc(#file)
    #call = loc(callsite(#file at
                         #file))
    {{-#
      dialect_resources: {{ builtin: {{ blob: "0x0100000007" }} }},
      external_resources: {{ mlir_reproducer: {{ pipeline: "builtin.module(cse)" }} }}
    #-}}
""")


def strip(source, **parts):
    found = stripped(source, Parts(**parts), viewer())
    check_valid(found.text, round_trip=False)
    return found


def test_only_long_constants_in_code_go():
    expected = MODEL.replace(f"constant {NUMBERS}", f"constant {ELIDED}").replace(f'dense<"0x{"01" * 8}">', ELIDED)
    assert strip(MODEL, constants=10) == (expected, 0)


def test_resources_go_but_a_reproducers_pipeline_stays():
    found = strip(MODEL, resources=True).text
    assert "0x0100000007" not in found and 'pipeline: "builtin.module(cse)"' in found
    assert found.partition("{-#")[0] == MODEL.partition("{-#")[0]


def test_locations_go_with_the_aliases_that_only_they_need():
    found = strip(MODEL, locations=True).text
    assert [line.strip()[:12] for line in found.splitlines() if "loc(" in line] == [
        "#kept = loc(",
        "// dense<[1,",
        "func.func @f",
    ]
    assert "@f(%a: i8) attributes" in found and "#call" not in found


def test_a_constant_stays_if_its_op_needs_the_values():
    source = text(f"""
        func.func @f(%x: vector<8xi32>) {{
          %0 = spirv.Constant {NUMBERS} : vector<8xi32>
          %1 = arith.constant {NUMBERS} : vector<8xi32>
          return
        }}
    """)
    assert strip(source, constants=10) == (source.replace(f"arith.constant {NUMBERS}", f"arith.constant {ELIDED}"), 1)


def test_chunks_and_line_ends_stay():
    source = f"%0 = arith.constant {NUMBERS} : tensor<8xi8> loc(unknown)\r\n// -----\r\n" * 2
    found = stripped(source, Parts(constants=10, locations=True), viewer())
    assert found.text == source.replace(NUMBERS, ELIDED).replace(" loc(unknown)", "")
