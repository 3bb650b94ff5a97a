"""Makes a package's MLIR bindings act as a `*-opt` tool that prints the generic form: `bindings_opt.py PACKAGE FLAG...`

The package's own interpreter runs this file, so it imports nothing of mlird and keeps to old syntax.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

# For each package: its module of bindings, and the functions that register its dialects with a context.
PACKAGES = {
    "jaxlib": (
        "jaxlib.mlir",
        [
            "dialects.stablehlo:register_dialect",
            "dialects.chlo:register_dialect",
            "dialects.mhlo:register_mhlo_dialect",
            "dialects.sdy:register_dialect",
            "dialects.mpmd:register_dialect",
            "_mlir_libs._tpu_ext:register_dialect",
            "_mlir_libs._mosaic_gpu_ext:register_dialect",
            "_mlir_libs._triton_ext:register_dialect",
        ],
    ),
    "iree_base_compiler": ("iree.compiler", []),
    "torch_mlir": ("torch_mlir", ["dialects.torch:register_dialect"]),
    "circt": ("circt", [":register_dialects"]),
}
# The dialects in which JAX stores a kernel, and the pass that reads each.
KERNEL_PASSES = {"stable_mosaic": "mosaic-serde", "stable_mosaic_gpu": "mosaic_gpu-serde"}
SEPARATOR = "\n// -----\n"


def _new_context(package: str) -> Any:
    top, functions = PACKAGES[package]
    ir = import_module(f"{top}.ir")
    context = ir.Context()
    context.allow_unregistered_dialects = True
    # Each release has some of these functions.
    with suppress(ImportError, AttributeError):
        upstream = ir.DialectRegistry()
        import_module(f"{top}._mlir_libs._jax_mlir_ext").register_dialects(upstream)
        context.append_dialect_registry(upstream)
    for module, _, function in (each.partition(":") for each in functions):
        with suppress(ImportError, AttributeError):
            getattr(import_module(f"{top}.{module}".rstrip(".")), function)(context)
    context.load_all_available_dialects()
    return context


def _read(top: str, context: Any, given: bytes, stored_in: str | None) -> Any:
    if stored_in == "vhlo":
        return import_module(f"{top}.dialects.stablehlo").deserialize_portable_artifact(context, given)
    module = import_module(f"{top}.ir").Module.parse(given, context)
    if stored_in:
        pipeline = f"builtin.module({KERNEL_PASSES[stored_in]}{{serialize=false}})"
        import_module(f"{top}.passmanager").PassManager.parse(pipeline, context).run(module.operation)
    return module


def main(package: str, *arguments: str) -> int:
    flags = {name: value for name, _, value in (each.partition("=") for each in arguments)}
    top, context, given = PACKAGES[package][0], _new_context(package), sys.stdin.buffer.read()
    largest = flags.get("--mlir-elide-elementsattrs-if-larger")
    options = {"large_elements_limit": int(largest)} if largest else {}
    status, lines_above = 0, 0
    for part in given.split(SEPARATOR.encode()) if "--split-input-file" in flags else [given]:
        try:
            module = _read(top, context, b"\n" * lines_above + part, flags.get("--stored-in"))
            module.operation.print(
                file=sys.stdout.buffer,
                binary=True,
                print_generic_op_form=True,
                enable_debug_info=True,
                use_local_scope="--mlir-print-local-scope" in flags,
                **options,
            )
            sys.stdout.buffer.write(b"\n")
        except Exception as error:
            print("error:", *str(error).split(), file=sys.stderr)
            status = 1
        lines_above += part.count(b"\n") + SEPARATOR.count("\n")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
