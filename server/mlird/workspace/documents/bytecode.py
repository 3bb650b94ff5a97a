"""Gives the text of a bytecode file: by our own decoder, or else by the user's compiler."""

from __future__ import annotations

import mmap
import threading
from pathlib import Path

from mlird.bytecode.container import Container
from mlird.bytecode.cursor import Budget, Foreign, Undecodable
from mlird.bytecode.decoding import decode
from mlird.bytecode.wrappers import module_in
from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.programs.bindings_opt import KERNEL_PASSES
from mlird.workspace.programs.compilers import Compilers
from mlird.workspace.programs.finding import Unavailable
from mlird.workspace.programs.running import Failed
from mlird.workspace.project import Workspace

_STABLE_DIALECTS = ("vhlo", *KERNEL_PASSES)


def mapped(path: str | Path) -> memoryview:
    """So that weights stay on the disk."""
    try:
        with open(path, "rb") as stream:
            return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        raise Refusal(f"can't be read: {error.strerror}") from None


def text_of_bytecode(
    data: memoryview,
    path: Path | None,
    workspace: Workspace,
    keeps_weights: bool = False,
    stop: threading.Event | None = None,
) -> str:
    """Raises `Refusal`."""
    data, compilers = module_in(data) or data, Compilers(workspace, path)
    limits, hindrance = compilers.limits(stop), ""
    try:
        dialects = set(Container(data, Budget(MAX_FILE_SIZE)).dialects)
    except Undecodable:
        dialects = set()
    if stored_in := next(filter(dialects.__contains__, _STABLE_DIALECTS), None):
        try:
            if jaxlib := compilers.jaxlib():
                return jaxlib.decode(data, limits, keeps_weights, stored_in)
        except Unavailable as cause:
            hindrance = f"; {cause}"
        except Failed as failure:
            hindrance = f"; jaxlib {failure}"
    try:
        return decode(data, workspace.registry_for(path), keeps_weights=keeps_weights)
    except Foreign as reason:
        unknown = f"{reason}{hindrance}"
    except Undecodable as reason:
        raise Refusal(str(reason)) from None
    try:
        compiler = compilers.named() or compilers.choose(dialects - {"builtin"}, dialects, limits, {})
    except Unavailable as cause:
        raise Refusal(f"{unknown}; and {cause}") from None
    if compiler is None:
        advice = f"{unknown}; {'jaxlib or ' * bool(stored_in)}an *-opt tool that has the dialect can"
        advice += "; install one, or name the tool as 'opt-tool' in mlird.toml"
        if compilers.programs.untrusted:
            advice += f". None runs without trust; {compilers.programs.how_to_trust}"
        raise Refusal(unknown if hindrance else advice)
    try:
        return compiler.decode(data, limits, keeps_weights)
    except Failed as failure:
        raise Refusal(f"{unknown}; and {compiler.name} {failure}") from None
