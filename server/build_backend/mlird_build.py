"""Builds mlird with setuptools, and then compiles the wheel's hottest modules with mypyc if there is a C compiler.

The compiled wheel opens large files about one and a half times as fast. The pure one is built when there is no
compiler, when compiling fails, for editable installs, and when MLIRD_PURE_PYTHON is set.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from setuptools import build_meta  # type: ignore[import-untyped,unused-ignore]

# The classes of the parser inherit from each other, so their modules must be compiled together.
COMPILED = {
    "ir": "attributes form registry tree",
    "syntax": "scanner source builtin_types builtin_attributes locations opaque dialect_parser op_parser op_format "
    "assemble endings op_head op_body statements parser",
    "sema": "checker conformance context names structure value_checks",
    "dialects": "scf",
    "dialects/shared": "functions index_lists loops matching slices",
}
_TOOLS = ["mypy==2.5.0", "wheel>=0.45"]

build_editable = build_meta.build_editable
get_requires_for_build_editable = build_meta.get_requires_for_build_editable
get_requires_for_build_sdist = build_meta.get_requires_for_build_sdist


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return _TOOLS if _can_compile() else []


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    # setuptools would pack whatever an earlier build left here, deleted modules too.
    shutil.rmtree("build/lib", ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, build_meta.build_wheel(scratch, config_settings))
        try:
            wheel = _compiled(wheel) if _can_compile() else wheel
        except subprocess.CalledProcessError as error:
            print(f"mlird: building without compiled modules, because: {error}", file=sys.stderr)
        shutil.copy(wheel, wheel_directory)
        return wheel.name


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    """Adds this file, which is outside the package but needed to build it."""
    name: str = build_meta.build_sdist(sdist_directory, config_settings)
    archive, root = Path(sdist_directory, name), name.removesuffix(".tar.gz")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(archive, scratch)
        with tarfile.open(archive, "w:gz") as packed:
            packed.add(Path(scratch, root), root)
            packed.add(__file__, f"{root}/server/build_backend/{Path(__file__).name}")
    return name


def _can_compile() -> bool:
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "").partition(" ")[0]
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    wanted = not os.environ.get("MLIRD_PURE_PYTHON") and sys.implementation.name == "cpython"
    return wanted and has_headers and shutil.which(compiler) is not None


def _compiled(pure: Path) -> Path:
    def run(folder: Path, *arguments: str) -> None:
        # -O1 compiles in half the time of -O3, and runs as fast.
        environment = os.environ | {"MYPYC_OPT_LEVEL": "1", "MYPYC_DEBUG_LEVEL": "0"}
        subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True)

    scratch = pure.parent
    run(scratch, "-m", "wheel", "unpack", "--dest", "unpacked", pure.name)
    (tree,) = (scratch / "unpacked").iterdir()
    sources = [f"mlird/{package}/{module}.py" for package, modules in COMPILED.items() for module in modules.split()]
    run(tree, "-m", "mypyc", "--ignore-missing-imports", "--cache-dir", os.devnull, *sources)
    shutil.rmtree(tree / "build")
    # A module that builds but does not load must not reach the user.
    run(tree, "-B", "-c", "import mlird.sema.analysis, mlird.dialects.shared")

    (description,) = tree.glob("*.dist-info/WHEEL")
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    text = description.read_text().replace(
        "py3-none-any", f"{python}-{python}{getattr(sys, 'abiflags', '')}-{platform}"
    )
    description.write_text(text.replace("Root-Is-Purelib: true", "Root-Is-Purelib: false"))
    (scratch / "packed").mkdir()
    run(scratch, "-m", "wheel", "pack", "--dest-dir", "packed", str(tree))
    return next((scratch / "packed").iterdir())
