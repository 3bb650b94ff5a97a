"""Chooses the `*-opt` tool that can run a dump's passes."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from mlird.passes.dump import Dump
from mlird.passes.invocation import outer_log, program_in
from mlird.passes.sections import Section
from mlird.text.regex import regex
from mlird.workspace.checkouts import starts_project
from mlird.workspace.config import absolute, read_config

# Each is a dialect, or a word in the flag of a pass. A compiler comes before those whose dialects it takes in.
_SIGNS = {
    "iree-opt": "iree hal stream util vm iree_codegen iree_encoding iree_gpu iree_linalg_ext iree_tensor_ext",
    "heir-opt": "heir secret ciphertext tensor_ext mgmt lwe bgv ckks cggi mod_arith rns openfhe lattigo tfhe_rust",
    "triton-opt": "triton tritongpu tritonamdgpu tt ttg ttng gluon",
    "torch-mlir-opt": "torch torch_c tm_tensor",
    "quantum-opt": "quantum catalyst",
    "onnx-mlir-opt": "onnx krnl",
    "circt-opt": "firrtl hw sv seq moore calyx handshake llhd",
    "fir-opt": "fir hlfir",
    "sdy_opt": "sdy",
    "mlir-hlo-opt": "mhlo",
    "stablehlo-opt": "stablehlo chlo vhlo",
}
# Of an op, a type, an attribute, or the first key of a dictionary.
_DIALECT = regex(r'(?:\n *+(?:%[^=\n]*+= )?"?|[#!{])(\w++)\.')
_SAMPLE = 1 << 20


class Tool(NamedTuple):
    name: str
    is_guess: bool


def tool_for(dump: Dump, section: Section) -> Tool:
    """The one that the log names; else the project's; else by the passes and the dialects."""
    if program := program_in(outer_log(dump.texts)):
        return Tool(program, False)
    return Tool(_of_project(section) or _by_signs(dump, section), True)


def _of_project(section: Section) -> str:
    root = next(filter(starts_project, Path(os.path.abspath(section.file.name)).parents), None)
    config = root and read_config(root)[0]
    if not (root and config):
        return ""
    return absolute(config.opt_tool, root) if os.path.dirname(config.opt_tool) else config.opt_tool


def _by_signs(dump: Dump, section: Section) -> str:
    words = {word for key in {each.pass_key for each in dump.sections} for word in key.split("-")}
    for index in {0, section.index}:
        if layout := dump.sections[index].layout:
            start = max(layout.start - 1, 0)
            words.update(_DIALECT.findall(dump.texts.of(index), start, min(layout.op_end, start + _SAMPLE)))
    return next((tool for tool, signs in _SIGNS.items() if words.intersection(signs.split())), "mlir-opt")
