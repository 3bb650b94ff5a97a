import random
import re
import shutil
import subprocess

import pytest

from mlird.text.diagnostics import Refusal
from mlird.toy.constants import format_float
from mlird.toy.emit import emit
from support.toy import analyze, in_main

PROGRAM = """struct Box { var item; }
def flip(a) { return transpose(a); }
def main() {
  var m<1, 2> = [1, 2.5];
  Box box = {[[3], [3]]};
  print(flip(m) + (box.item));
  flip(7);
  return;
  print(m);
}
"""


def test_as_toyc_prints_it():
    assert (
        emit(analyze(PROGRAM))
        == """module {
  toy.func private @flip(%arg0: tensor<*xf64>) -> tensor<*xf64> {
    %0 = toy.transpose(%arg0 : tensor<*xf64>) to tensor<*xf64>
    toy.return %0 : tensor<*xf64>
  }
  toy.func @main() {
    %0 = toy.constant dense<[1.000000e+00, 2.500000e+00]> : tensor<2xf64>
    %1 = toy.reshape(%0 : tensor<2xf64>) to tensor<1x2xf64>
    %2 = toy.struct_constant [dense<3.000000e+00> : tensor<2x1xf64>] : !toy.struct<tensor<*xf64>>
    %3 = toy.generic_call @flip(%1) : (tensor<1x2xf64>) -> tensor<*xf64>
    %4 = toy.struct_access %2[0] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
    %5 = toy.add %3, %4 : tensor<*xf64>
    toy.print %5 : tensor<*xf64>
    %6 = toy.constant dense<7.000000e+00> : tensor<f64>
    %7 = toy.generic_call @flip(%6) : (tensor<f64>) -> tensor<*xf64>
    toy.return
  }
}
"""
    )


def test_inferred_shapes_get_one_copy_for_each_specialization():
    text = emit(analyze(PROGRAM), infer_shapes=True)
    assert "*" not in text
    assert "private @flip(%arg0: tensor<1x2xf64>) -> tensor<2x1xf64> {" in text
    assert "private @flip.1(%arg0: tensor<f64>) -> tensor<f64> {" in text
    assert "toy.generic_call @flip.1(%6) : (tensor<f64>) -> tensor<f64>" in text
    assert "toy.struct_access %2[0] : !toy.struct<tensor<2x1xf64>> -> tensor<2x1xf64>" in text


def test_locations_are_those_of_toyc():
    text = emit(analyze("\ufeff" + PROGRAM.replace("\n", "\r\n")), debuginfo=True, path='é".toy')
    places = re.findall(r'loc\("\\C3\\A9\\22.toy":(\d+:\d+)\)', text)
    assert " ".join(places) == "2:1 2:22 2:15 2:1 4:17 4:3 5:13 6:9 6:24 6:19 6:3 7:8 7:3 8:3 3:1"
    assert text.endswith("} loc(unknown)\n")


def test_an_empty_file_is_an_empty_module():
    assert emit(analyze("")) == "module {\n}\n"


def test_more_than_100_elements_are_printed_in_hex():
    assert "dense<[1.000000e+00, " in emit(analyze(in_main(f"print({[1] * 99 + [2]});")))
    assert f'dense<"0x{"000000000000F03F" * 100}0000000000000040">' in emit(
        analyze(in_main(f"print({[1] * 100 + [2]});"))
    )


def test_a_program_with_an_error_is_refused():
    text = in_main("print(x);")
    with pytest.raises(Refusal, match="unknown variable") as refusal:
        emit(analyze(text))
    assert text[refusal.value.start : refusal.value.end] == "x"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0.000000e+00"),
        (0.1, "1.000000e-01"),
        (0.7, "0.69999999999999996"),
        (1234567.5, "1234567.5"),
        (1234567.0, "0x4132D68700000000"),
        (12345670000.0, "1.234567E+10"),
        (0.0001234567891, "1.234567891E-4"),
        (0.001234567891, "0.0012345678909999999"),
        (1e23, "9.9999999999999991E+22"),
        (float("inf"), "0x7FF0000000000000"),
    ],
)
def test_floats(value, text):
    assert format_float(value) == text


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_floats_are_printed_as_mlir_opt_prints_them():
    rng = random.Random(1)
    values = [float(f"{rng.randrange(10 ** rng.randint(1, 18))}e{rng.randint(-22, 8)}") for _ in range(5000)]
    source = "".join(f'"t.t"() {{v = dense<{value:.17e}> : tensor<f64>}} : () -> ()\n' for value in values)
    command = ["mlir-opt-22", "--allow-unregistered-dialect"]
    printed = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    assert [format_float(value) for value in values] == re.findall(r"dense<(.*?)>", printed)
