"""Compiles the hottest modules with mypyc, where there is a C compiler. All else is in pyproject.toml.

Editable installs are pure Python, and so is any other if MLIRD_PURE_PYTHON is set or compiling fails.
"""

import os
import shutil
import sys
import sysconfig

from setuptools import setup

# Each group is one library, and they are compiled side by side. A class must be in the group of its base.
COMPILED = {
    "core": {
        "text": "buffer",
        "skeleton": "code lines statements",
        "ir": "affine attributes definitions equality form formats predicates records registry tree",
        "sema": "checker conformance context dominance names structure symbols traits value_checks",
    },
    "parser": {
        "syntax": "scanner phrases shared aliases builtin_types builtin_attributes locations opaque dialect_parser "
        "parameter_format op_parser op_format assemble endings op_head op_body statements models sharing recovery "
        "parser postponing reader guesses literals",
        "dialects": "scf",
        "dialects/shared": "branches functions index_lists loops matching slices",
    },
    "tools": {
        "bytecode": "cursor entries ops",
        "view": "operations meaning",
        "skeleton": "layout symbols",
        "passes": "listing candidates matching comparison respelling diff history sameness texts twins",
        "ide/mlir": "folding search semantic_tokens",
        "lsp": "token_runs",
    },
}

# pip would first fail to find a dependency, and not say why.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("mlird needs Python 3.11 or later. `uv tool install --python 3.11 .` fetches one and installs mlird.")


def can_compile():
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "").partition(" ")[0]
    has_headers = os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h"))
    wanted = not os.environ.get("MLIRD_PURE_PYTHON") and sys.implementation.name == "cpython"
    return wanted and has_headers and shutil.which(compiler) is not None


def build(compiled):
    # setuptools would pack whatever an earlier build left here, deleted modules too.
    shutil.rmtree("build", ignore_errors=True)
    if not compiled:
        return setup()
    from mypyc.build import mypycify

    groups = [
        (
            [f"server/mlird/{package}/{module}.py" for package, names in packages.items() for module in names.split()],
            f"mlird._{name}",
        )
        for name, packages in COMPILED.items()
    ]
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--cache-dir=build/mypy"]
    paths = [path for group, _ in groups for path in group]
    # -O1 compiles in half the time of -O3, and runs as fast.
    modules = mypycify([*options, *paths], opt_level="1", debug_level="0", separate=groups)
    return setup(ext_modules=modules, options={"build_ext": {"parallel": os.cpu_count()}})


if "bdist_wheel" not in sys.argv:
    setup()
elif not can_compile():
    build(compiled=False)
else:
    try:
        build(compiled=True)
    except SystemExit as failure:
        print(f"mlird: building without compiled modules, because: {failure}", file=sys.stderr)
        build(compiled=False)
