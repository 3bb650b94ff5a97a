"""The llvm dialect's attributes whose parameters only C++ describes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.definitions import ParametricDef, Spelling
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

LINKAGES = (
    "private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak",
    "linkonce_odr", "weak_odr", "external",
)  # fmt: skip
TAIL_CALL_KINDS = ("none", "notail", "musttail", "tail")
CALLING_CONVENTIONS = (
    "ccc", "fastcc", "coldcc", "cc_10", "cc_11", "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc",
    "cxx_fast_tlscc", "tailcc", "cfguard_checkcc", "swifttailcc", "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc",
    "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc", "x86_thiscallcc", "ptx_kernelcc", "ptx_devicecc", "spir_funccc",
    "spir_kernelcc", "intel_ocl_bicc", "x86_64_sysvcc", "win64cc", "x86_vectorcallcc", "hhvmcc", "hhvm_ccc",
    "x86_intrcc", "avr_intrcc", "avr_builtincc", "amdgpu_vscc", "amdgpu_gscc", "amdgpu_cscc", "amdgpu_kernelcc",
    "x86_regcallcc", "amdgpu_hscc", "msp430_builtincc", "amdgpu_lscc", "amdgpu_escc", "aarch64_vectorcallcc",
    "aarch64_sve_vectorcallcc", "wasm_emscripten_invokecc", "amdgpu_gfxcc", "m68k_intrcc",
)  # fmt: skip

_KEYWORD_ATTRIBUTES: dict[str, tuple[str, Sequence[str]]] = {
    "llvm.linkage": ("linkage", LINKAGES),
    "llvm.cconv": ("CallingConv", CALLING_CONVENTIONS),
    "llvm.tailcallkind": ("tailCallKind", TAIL_CALL_KINDS),
}
_DWARF_ATTRIBUTES = (
    "basic_type", "compile_unit", "composite_type", "derived_type", "imported_entity", "string_type", "subroutine_type",
)  # fmt: skip
_DWARF_PARAMETERS = ("tag", "encoding", "sourceLanguage", "callingConvention")


def keyword_attribute(name: str, word: str) -> DialectAttr:
    """`#llvm.linkage<word>` and its kin."""
    return DialectAttr(name, f"<{word}>", {_KEYWORD_ATTRIBUTES[name][0]: word})


def _read_keyword_attribute(name: str, p: DialectParser) -> Attribute:
    p.expect("<")
    word = p.keyword_or_string() if p.at('"') else p.keyword(_KEYWORD_ATTRIBUTES[name][1])
    p.expect(">")
    return keyword_attribute(name, word)


def _read_debug_info(name: str, p: DialectParser) -> Attribute:
    definition, start = p.registry.attribute(name), p.pos
    if definition is None:
        raise Unsupported
    parameters = p.parameters(_with_dwarf_words(definition))
    return DialectAttr(name, p.tidied(start, p.end), parameters)


@cache
def _with_dwarf_words(definition: ParametricDef) -> ParametricDef:
    """The definition, with each DWARF constant such as `DW_TAG_member` read as any word."""
    parameters = [
        replace(each, spelling=Spelling.STRING) if each.name in _DWARF_PARAMETERS else each
        for each in definition.parameters
    ]
    return replace(definition, parameters=parameters)


@hooks.attribute_syntax("llvm.constant_range")
def constant_range(p: DialectParser) -> Attribute:
    """`<type, lower, upper>`"""
    p.expect("<")
    parameters: dict[str, Any] = {"type": p.type()}
    for bound in ("lower", "upper"):
        p.expect(",")
        parameters[bound] = p.integer()
    p.expect(">")
    return DialectAttr("llvm.constant_range", f"<{', '.join(map(str, parameters.values()))}>", parameters)


for _name in _KEYWORD_ATTRIBUTES:
    hooks.attribute_syntax(_name)(partial(_read_keyword_attribute, _name))
for _name in _DWARF_ATTRIBUTES:
    hooks.attribute_syntax(f"llvm.di_{_name}")(partial(_read_debug_info, f"llvm.di_{_name}"))
