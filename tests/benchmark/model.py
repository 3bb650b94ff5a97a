"""Real inputs: a small transformer of our own, as `mlir-opt-22` prints it at the start and end of its lowering."""

import subprocess
from functools import cache
from itertools import count

from support.mlir import ORACLE

TOKENS, WIDTH, HEADS = 64, 96, 3
LOWERING = """
    linalg-fuse-elementwise-ops canonicalize cse one-shot-bufferize=bufferize-function-boundaries canonicalize cse
    convert-linalg-to-loops loop-invariant-code-motion expand-strided-metadata lower-affine canonicalize cse
    convert-scf-to-cf convert-math-to-libm finalize-memref-to-llvm convert-to-llvm reconcile-unrealized-casts
    canonicalize cse
"""


def tensor(*shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


class Model:
    """A value is its name and its shape. Each op is located at a line of this class, as a frontend would do."""

    def __init__(self):
        self.lines, self.numbers, self.layer = [], count(), 0

    def add(self, text, shape, line):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f'{name} = {text} loc(callsite("model.py":{line}:8 at "main.py":{self.layer % 4 + 1}:4))')
        return name, shape

    def weight(self, *shape):
        return self.add(f"arith.constant dense_resource<w{len(self.lines)}> : {tensor(*shape)}", shape, 1)

    def zeros(self, *shape):
        empty, _ = self.add(f"tensor.empty() : {tensor(*shape)}", shape, 2)
        return self.add(f"linalg.fill ins(%zero : f32) outs({empty} : {tensor(*shape)}) -> {tensor(*shape)}", shape, 2)

    def structured(self, op, inputs, shape, line, attributes="", body=""):
        names, types = ", ".join(name for name, _ in inputs), ", ".join(tensor(*each) for _, each in inputs)
        out = f"{self.zeros(*shape)[0]} : {tensor(*shape)}"
        return self.add(f"{op} {attributes} ins({names} : {types}) outs({out}) {body} -> {tensor(*shape)}", shape, line)

    def generic(self, scalar_op, inputs, line, reduces=False):
        """A value of lower rank lacks the last dimension."""
        full = inputs[0][1]
        shape, loops = full[:-1] if reduces else full, [f"d{index}" for index in range(len(full))]
        shapes = [*(each for _, each in inputs), shape]
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(loops[: len(each)])})>" for each in shapes)
        kinds = ", ".join(['"parallel"'] * len(shape) + ['"reduction"'] * reduces)
        arguments = [f"%a{index}" for index in range(len(shapes))]
        label = f"^bb0({', '.join(f'{each}: f32' for each in arguments)}):"
        body = f"{{\n{label}\n%r = {scalar_op} {', '.join(arguments[: len(inputs) + reduces])} : f32\n"
        attributes = f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        return self.structured("linalg.generic", inputs, shape, line, attributes, body + "linalg.yield %r : f32\n}")

    def product(self, left, right, line):
        return self.structured("linalg.matmul", [left, right], (left[1][0], right[1][1]), line)

    def linear(self, x, width):
        product = self.product(x, self.weight(x[1][1], width), 10)
        return self.generic("arith.addf", [product, self.weight(*product[1])], 11)

    def norm(self, x):
        centred = self.generic("arith.subf", [x, self.generic("arith.addf", [x], 20, True)], 21)
        variance = self.generic("arith.addf", [self.generic("arith.mulf", [centred, centred], 22)], 23, True)
        return self.generic("arith.mulf", [centred, self.generic("math.rsqrt", [variance], 24)], 25)

    def attention(self, x):
        queries, values = self.linear(x, WIDTH // HEADS), self.linear(x, WIDTH // HEADS)
        scores = self.product(queries, self.weight(WIDTH // HEADS, TOKENS), 30)
        shifted = self.generic("arith.subf", [scores, self.generic("arith.maximumf", [scores], 31, True)], 32)
        powers = self.generic("math.exp", [shifted], 33)
        shares = self.generic("arith.divf", [powers, self.generic("arith.addf", [powers], 34, True)], 35)
        return self.linear(self.product(shares, values, 36), WIDTH)

    def text(self, layers):
        x = "%x", (TOKENS, WIDTH)
        for self.layer in range(layers):
            normed = self.norm(x)
            for _ in range(HEADS):
                x = self.generic("arith.addf", [x, self.attention(normed)], 40)
            hidden = self.generic("math.tanh", [self.linear(self.norm(x), 4 * WIDTH)], 41)
            x = self.generic("arith.addf", [x, self.linear(hidden, WIDTH)], 42)
        head = f"func.func @main(%x: {tensor(*x[1])}) -> {tensor(*x[1])} {{\n%zero = arith.constant 0.0 : f32"
        return "\n".join([head, *self.lines, f"return {x[0]} : {tensor(*x[1])}", "}"])


@cache
def stages(layers):
    """The texts `linalg`, `llvm` and `dump`."""

    def opt(text, *flags):
        command = [ORACLE, "--mlir-print-debuginfo", "--mlir-disable-threading", *flags]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True)

    linalg = opt(Model().text(layers)).stdout
    lowered = opt(linalg, "--mlir-print-ir-after-all", *(f"--{each}" for each in LOWERING.split()))
    return {"linalg": linalg, "llvm": lowered.stdout, "dump": lowered.stderr}
