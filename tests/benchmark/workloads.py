"""The files that are timed, and the edits that are timed in them."""

import random
import re
from dataclasses import dataclass

from benchmark.model import stages


def function(name, length, rng):
    """About `length` lines of elementwise ops, constants, slices and loops on one tensor type."""
    height, width = rng.randint(8, 400), rng.randint(8, 400)
    whole = f"tensor<{height}x{width}xf32>"
    lines = [f"func.func @{name}(%x0: {whole}, %n: index, %fill: f32) -> {whole} {{"]
    count = 0
    while len(lines) < length:
        near, far = f"%x{max(count - rng.randrange(6), 0)}", f"%x{rng.randint(0, count)}"
        count += 1
        new = f"%x{count}"
        kind = rng.choices(["binary", "unary", "constant", "slice", "loop"], [11, 2, 2, 3, 2])[0]
        if kind == "binary":
            lines.append(f"  {new} = arith.{rng.choice(['addf', 'mulf', 'divf'])} {near}, {far} : {whole}")
        elif kind == "unary":
            lines.append(f"  {new} = math.{rng.choice(['log', 'erf', 'rsqrt'])} {near} : {whole}")
        elif kind == "constant":
            lines.append(f"  {new} = arith.constant dense<{rng.random():.6f}> : {whole}")
        elif kind == "slice":
            rows, columns = rng.randint(1, height), rng.randint(1, width)
            window, part = f"[0, 0] [{rows}, {columns}] [1, 1]", f"tensor<{rows}x{columns}xf32>"
            lines.append(f"  %part{count} = tensor.extract_slice {near}{window} : {whole} to {part}")
            lines.append(f"  {new} = tensor.insert_slice %part{count} into {far}{window} : {part} into {whole}")
        else:
            lines.append(f"  {new} = scf.for %row = %n to %n step %n iter_args(%sum = {near}) -> ({whole}) {{")
            lines.append(f"    %set = tensor.insert %fill into %sum[%row, %n] : {whole}")
            lines += [f"    scf.yield %set : {whole}", "  }"]
    return "\n".join([*lines, f"  return %x{count} : {whole}", "}", ""])


def functions(count, rng):
    return "".join(function(f"f{number}", 50, rng) for number in range(count))


def weights(rng):
    constants = [
        f'memref.global constant @w{number} : memref<524288xf32> = dense<"0x{rng.randbytes(2 << 20).hex()}">\n'
        for number in range(12)
    ]
    return "".join(constants) + function("main", 300, rng)


def unknown(rng):
    return re.sub(r"\b(arith|math|tensor|scf)\.", r"my_\1.", functions(2000, rng))


def located(rng):
    """As `--mlir-print-debuginfo` prints it: each op names a location that is defined at the end."""
    lines, aliases = [], []
    for line in function("main", 25_000, rng).splitlines():
        if not line.endswith("{"):
            line += f" loc(#loc{len(aliases)})"
            aliases.append(f'#loc{len(aliases)} = loc("model.py":{len(aliases) // 4 + 1}:{rng.randint(1, 60)})')
        lines.append(line)
    return "\n".join([*lines, *aliases, ""])


def toy(rng):
    def definition(number):
        body = [f"  var x{n} = x{rng.randrange(n)} {rng.choice('+*')} x{n - 1};" for n in range(1, 48)]
        return "\n".join([f"def f{number}(x0) {{", *body, "  return x47;", "}", ""])

    calls = "".join(f"  print(f{number}([1, 2]));\n" for number in range(200))
    return "".join(map(definition, range(200))) + f"def main() {{\n{calls}}}\n"


WORKLOADS = {
    **{f"real-{name}": lambda _, name=name: stages(24)[name] for name in ("linalg", "llvm", "dump")},
    "small": lambda rng: functions(6, rng),
    "functions-10k": lambda rng: functions(200, rng),
    "functions-100k": lambda rng: functions(2000, rng),
    "one-function-50k": lambda rng: function("main", 50_000, rng),
    "weights-50mb": weights,
    "located-50k": located,
    "unknown-100k": unknown,
    "toy-10k": toy,
}
UNREADABLE_BY_PEER = {"unknown-100k", "toy-10k"}


@dataclass(frozen=True)
class EditKind:
    """Replaces the first group of a match. Each edit is timed, and so is its undoing."""

    pattern: str
    replacement: str
    is_fault: bool

    def sites(self, text, count):
        matches = list(re.finditer(self.pattern, text, re.MULTILINE))
        return [match.span(1) for match in random.Random(0).choices(matches, k=count)] if matches else []


_BINARY = r"^ +%\w+ = \w+\.(?:addf|mulf|divf|fadd|fmul) "
MLIR_EDITS = {
    "operand": EditKind(_BINARY + r"(%\w+)", "%typo", True),
    "new line": EditKind(rf"^()(?={_BINARY})", "  %fresh = arith.constant 1 : i32\n", False),
    "deleted definition": EditKind(r"^(  (%x\d+) = \w+\.(?:add|mul|div)f .*\n)(?=.* \2\b)", "", True),
    "signature": EditKind(r"^func\.func .* %fill: f32()\)", ", %extra: i1", False),
    "unclosed brace": EditKind(r"^(  \}.*\n)", "", True),
    "unclosed quote": EditKind(_BINARY + "()", '"', True),
    "new label": EditKind(r"^()(?=  \^bb\d+:)", "  ^fresh:\n", True),
    "alias": EditKind(r'^#loc\d+ = loc\("(model)', "other", False),
}
TOY_EDITS = {
    "operand": EditKind(r"^  var x\d+ = (x\d+)", "typo", True),
    "new line": EditKind(r"^()  return", "  var fresh = 1;\n", False),
    "deleted definition": EditKind(r"^(  var x9 = .*\n)", "", True),
    "signature": EditKind(r"^def f\d+\(x0()\)", ", extra", True),
    "unclosed brace": EditKind(r"^(\}\n)", "", True),
}
