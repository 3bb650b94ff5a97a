"""The attributes of the spirv dialect that have no record: they describe a target and a shader's interface."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.spirv.types import read_case
from mlird.ir.attributes import Attribute, DialectAttr, UnknownAttr
from mlird.syntax.dialect_parser import DialectParser

hooks = Hooks()


def read_attribute_of(p: DialectParser, name: str) -> Attribute:
    start, found = p.pos, p.attribute()
    if not isinstance(found, UnknownAttr) and not (isinstance(found, DialectAttr) and found.name == name):
        p.fail(f"expected a #{name}, but found {found.text}", start)
    return found


@hooks.attribute_syntax("spirv.vce", unlisted=True)
def version_capabilities_extensions(p: DialectParser) -> Attribute:
    """`<v1.0, [Capability, ...], [Extension, ...]>`"""
    p.expect("<")
    parts = [read_case(p, "version")]
    for attribute in ("capability", "ext"):
        p.expect(",")
        parts.append(f"[{', '.join(_read_cases(p, attribute))}]")
    p.expect(">")
    return DialectAttr("spirv.vce", f"<{', '.join(parts)}>")


def _read_cases(p: DialectParser, attribute: str) -> list[str]:
    return p.bracketed("[", lambda: read_case(p, attribute))


@hooks.attribute_syntax("spirv.target_env", unlisted=True)
def target_environment(p: DialectParser) -> Attribute:
    """`<#spirv.vce<...>, api=Vulkan, Vendor:DeviceType:id, #spirv.resource_limits<...>>`"""
    p.expect("<")
    parts = [read_attribute_of(p, "spirv.vce").text]
    p.expect(",")
    if p.accept("api"):
        p.expect("=")
        parts.append(f"api={read_case(p, 'client_api')}")
        p.expect(",")
    if p.peek_keyword():
        device = read_case(p, "vendor")
        if p.accept(":"):
            device += f":{read_case(p, 'device_type')}"
            device += f":{p.integer()}" if p.accept(":") else ""
        parts.append(device)
        p.expect(",")
    parts.append(read_attribute_of(p, "spirv.resource_limits").text)
    p.expect(">")
    return DialectAttr("spirv.target_env", f"<{', '.join(parts)}>")


@hooks.attribute_syntax("spirv.interface_var_abi", unlisted=True)
def interface_variable(p: DialectParser) -> Attribute:
    """`<(set, binding), StorageClass>`"""
    p.expect("<")
    p.expect("(")
    descriptor_set = p.integer()
    p.expect(",")
    binding = p.integer()
    p.expect(")")
    storage = f", {read_case(p, 'storage_class')}" if p.accept(",") else ""
    p.expect(">")
    return DialectAttr("spirv.interface_var_abi", f"<({descriptor_set}, {binding}){storage}>")
