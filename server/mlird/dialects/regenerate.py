"""Writes the bundled catalog: `python -m mlird.dialects.regenerate INCLUDE_FOLDER`."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from mlird.dialects.bundled import CATALOG
from mlird.ods.fields import Data
from mlird.ods.importer import import_dialects
from mlird.ods.records import TableGenError, run_tablegen
from mlird.ods.upstream import CATALOG_SOURCES, MLIR_VERSION, digest, upstream_files

# Their records declare the method, and only C++ says what it returns.
_DEFAULT_DIALECTS = {"pdl.pattern": "pdl", "pdl.rewrite": "pdl"}
# Their C++ lets the generic form name any op.
_OPEN_DIALECTS = ("llvm", "nvvm", "rocdl", "shape", "spirv")
_TORCH_ORIGIN = "torch-mlir of October 2026"
# The dialects of other projects, and their origins. Each is defined in a NAME.td, in a package beside the catalog.
_DOWNSTREAM = {
    "chlo": "StableHLO 1.20",
    "sdy": "Shardy of August 2026",
    "stablehlo": "StableHLO 1.20",
    "torch_c": _TORCH_ORIGIN,
}
_TRITON_ORIGIN = "Triton 3.9"
_TRITON_EFFECTS = "triton/Dialect/TritonGPU/IR/TritonGPUMemoryEffects.td"
TRITON_SOURCES = {
    "tt": "triton/Dialect/Triton/IR/TritonOps.td",
    "ttg": "triton/Dialect/TritonGPU/IR/TritonGPUOps.td",
    "ttng": "triton/Dialect/TritonNvidiaGPU/IR/TritonNvidiaGPUOps.td",
}
FROM_WHEELS = (*TRITON_SOURCES, "torch")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mlird.dialects.regenerate", description="Write mlird's catalog.")
    parser.add_argument("include", type=Path, help="the folder that holds mlir/IR/OpBase.td")
    parser.add_argument("--tblgen", default=f"llvm-tblgen-{MLIR_VERSION}", help="default: %(default)s")
    parser.add_argument("--only", nargs="+", choices=_DOWNSTREAM, help="write just these dialects of other projects")
    parser.add_argument("--triton", type=Path, help="write just Triton's dialects, from its wheel's include folder")
    parser.add_argument("--torch", metavar="PYTHON", help="write just torch, from a Python with torch-mlir's wheel")
    options = parser.parse_args()
    include = options.include.absolute()
    try:
        if options.triton:
            files = triton_files(options.triton.absolute(), include, options.tblgen)
        elif options.torch:
            files = torch_files(options.torch, include, options.tblgen)
        elif options.only:
            files = downstream_files(options.only, include, options.tblgen)
        else:
            files = catalog_files(include, options.tblgen)
    except (TableGenError, OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{error}\n")
    for name, text in files.items():
        (CATALOG / name).write_text(text, "utf-8", newline="\n")
    if not (options.only or options.triton or options.torch):
        for stale in CATALOG.glob("*.json"):
            if stale.name not in files and stale.stem not in FROM_WHEELS:
                stale.unlink()
        CATALOG_SOURCES.write_text(source_digests(include), "utf-8", newline="\n")
    print(f"wrote {len(files)} dialects to {CATALOG}")


def catalog_files(include: Path, tblgen: str) -> dict[str, str]:
    """The text of each file of the catalog, by its name."""
    sources = [include / "mlir/IR/BuiltinOps.td", *_outermost(include), *sorted(CATALOG.parent.glob("*.td"))]
    dialects = import_dialects([run_tablegen(tblgen, path, [include, path.parent]) for path in sources], root=include)
    for op, default in _DEFAULT_DIALECTS.items():
        dialects[op.partition(".")[0]]["ops"][op]["default_dialect"] = default
    for name in _OPEN_DIALECTS:
        dialects[name]["allows_unknown_ops"] = True
    return {
        f"{name}.json": _one_row_a_line(
            {"origin": "the Toy tutorial" if name == "toy" else f"MLIR {MLIR_VERSION}"} | data
        )
        for name, data in dialects.items()
    } | downstream_files(_DOWNSTREAM, include, tblgen)


def downstream_files(names: Iterable[str], include: Path, tblgen: str) -> dict[str, str]:
    """Each is imported alone, so that it is the same whichever others are written with it."""
    files = {}
    for name in names:
        source = next(CATALOG.parent.glob(f"*/{name}.td"))
        records = run_tablegen(tblgen, source, [include, CATALOG.parent])
        data = import_dialects([records], root=include)[name]
        files[f"{name}.json"] = _one_row_a_line({"origin": _DOWNSTREAM[name], "downstream": True} | data)
    return files


def triton_files(wheel_include: Path, include: Path, tblgen: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        # Its resources take a second argument, which MLIR 22's lack and the catalog has no use for.
        effects = Path(scratch, _TRITON_EFFECTS)
        effects.parent.mkdir(parents=True)
        effects.write_text(re.sub(r",\s*\[\{.*?\}\]", "", (wheel_include / _TRITON_EFFECTS).read_text(), flags=re.S))
        folders = [Path(scratch), wheel_include, include]
        runs = [run_tablegen(tblgen, wheel_include / path, folders) for path in TRITON_SOURCES.values()]
    dialects = import_dialects(runs, root=include)
    _unfold_partitions(dialects["ttg"]["ops"])
    return {
        f"{name}.json": _one_row_a_line({"origin": _TRITON_ORIGIN, "downstream": True} | dialects[name])
        for name in TRITON_SOURCES
    }


def torch_files(python: str, include: Path, tblgen: str) -> dict[str, str]:
    def imported(source: Path) -> Data:
        return import_dialects([run_tablegen(tblgen, source, [include, CATALOG.parent])], root=include)["torch"]

    written = CATALOG.parent / "torch" / "torch.td"
    # With -P, the `types.py` beside the script does not hide Python's own.
    survey = [python, "-P", str(written.with_name("survey.py")), *imported(written)["ops"]]
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch, "all.td")
        whole.write_bytes(b'include "torch/torch.td"\n' + subprocess.check_output(survey))
        return {"torch.json": _one_row_a_line({"origin": _TORCH_ORIGIN, "downstream": True} | imported(whole))}


def _unfold_partitions(ops: Data) -> None:
    """The text of `ttg.warp_specialize` holds the operands and the regions of an op that its parser puts inside it."""
    outer, inner = ops["ttg.warp_specialize"], ops["ttg.warp_specialize.partitions"]
    outer["operands"], outer["regions"][1:] = inner["operands"], inner["regions"]
    ops["ttg.warp_return"]["parents"].insert(0, "ttg.warp_specialize")


def source_digests(include: Path) -> str:
    paths = map(Path, upstream_files(str(include)))
    digests = {path.relative_to(include).as_posix(): digest(path.read_bytes()) for path in paths}
    return json.dumps(digests, indent=0) + "\n"


def _outermost(include: Path) -> list[Path]:
    """The dialects' files that no other includes: the rest may not compile alone."""
    found = (include / "mlir/Dialect").rglob("*.td")
    paths = sorted(path for path in found if not path.stem.endswith(("Passes", "Bytecode", "Doc")))
    included = {
        include / name for path in paths for name in re.findall(r'^\s*include\s+"(.+?)"', path.read_text("utf-8"), re.M)
    }
    return [path for path in paths if path not in included]


def _one_row_a_line(data: Data) -> str:
    def dump(value: object) -> str:
        return json.dumps(value, separators=(",", ":"))

    def section(value: object) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"{dump(key)}:{dump(row)}" for key, row in value.items()) + "\n}"
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(map(dump, value)) + "\n]"
        return dump(value)

    return "{\n" + ",\n".join(f"{dump(key)}:{section(value)}" for key, value in data.items()) + "\n}\n"


if __name__ == "__main__":
    main()
