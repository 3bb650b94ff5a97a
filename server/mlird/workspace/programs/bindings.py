"""A glossary from the Python bindings that MLIR generates for a dialect. Each class is parsed when it is asked for."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mlird.ir.definitions import Documentation
from mlird.ir.glossary import Glossary, ListedOp
from mlird.text.regex import regex
from mlird.workspace.programs.environments import Package

_NAMESPACE = regex(r'DIALECT_NAMESPACE = "([\w$]+)"')
_CLASS = regex(r"\nclass \w+\(_ods_ir\.OpView\):")
_OP_NAME = regex(r'\n +OPERATION_NAME = "([^"\n]+)"')
_NEXT_AT_TOP = regex(r"\n(?:@|def |class )")
_HEAD = 4096


class _Module(NamedTuple):
    path: Path
    origin: str


class _Class(NamedTuple):
    module: _Module
    start: int


class Bindings(Glossary):
    def __init__(self, find_packages: Callable[[], list[Package]]) -> None:
        self._find_packages = find_packages
        self._classes: dict[str, dict[str, _Class]] = {}

    @cached_property
    def packages(self) -> list[Package]:
        return self._find_packages()

    @cached_property
    def _modules(self) -> dict[str, list[_Module]]:
        """Of several packages with one dialect, the first counts, but for modules that it lacks."""
        found: dict[str, list[_Module]] = {}
        for package in self.packages:
            for path in package.op_modules:
                if dialect := _dialect_of(path):
                    modules = found.setdefault(dialect, [])
                    if not modules or modules[0].origin == package.title or _is_addition(path, modules):
                        modules.append(_Module(path, package.title))
        return found

    def dialects(self) -> Collection[str]:
        return self._modules.keys()

    def origin(self, dialect: str) -> str | None:
        return self._modules[dialect][0].origin if dialect in self._modules else None

    def names(self, dialect: str) -> Collection[str]:
        return self._classes_of(dialect).keys()

    def op(self, name: str) -> ListedOp | None:
        found = self._classes_of(name.partition(".")[0]).get(name)
        if found is None:
            return None
        text = _read(found.module.path)
        named = _OP_NAME.search(text, found.start)
        end = named and _NEXT_AT_TOP.search(text, named.end())
        try:
            node = ast.parse(text[found.start : end.start() if end else None]).body[0]
        except (SyntaxError, ValueError, IndexError, RecursionError):
            return None
        if not isinstance(node, ast.ClassDef):
            return None
        documentation = Documentation(
            "", ast.get_docstring(node) or "", str(found.module.path), text.count("\n", 0, found.start)
        )
        return ListedOp(name, found.module.origin, documentation, *_parts(node))

    def installed_source(self, source: str) -> str | None:
        files = (str(path) for package in self.packages for path in package.td_files)
        return next((each for each in files if each.replace("\\", "/").endswith(f"/include/{source}")), None)

    def _classes_of(self, dialect: str) -> dict[str, _Class]:
        if dialect not in self._classes:
            self._classes[dialect] = classes = {}
            for module in self._modules.get(dialect, ()):
                text = _read(module.path)
                for match in _CLASS.finditer(text):
                    if name := _OP_NAME.search(text, match.end()):
                        classes[name[1]] = _Class(module, match.start() + 1)
        return self._classes[dialect]


def _dialect_of(path: Path) -> str | None:
    """An extension of a dialect does not name it, but its ops do."""
    if namespace := _NAMESPACE.search(_read(path, _HEAD)):
        return namespace[1]
    first = _OP_NAME.search(_read(path))
    return first[1].partition(".")[0] if first else None


def _is_addition(path: Path, modules: list[_Module]) -> bool:
    is_extension = _NAMESPACE.search(_read(path, _HEAD)) is None
    return is_extension and all(each.path.name != path.name for each in modules)


def _parts(node: ast.ClassDef) -> list[list[str]]:
    """Each is a property that reads the operation's operands, attributes, results or regions."""
    parts: dict[str, list[str]] = {"operands": [], "attributes": [], "results": [], "regions": []}
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and [ast.unparse(each) for each in method.decorator_list] == [
            "builtins.property"
        ]:
            read = {each.attr for each in ast.walk(method) if isinstance(each, ast.Attribute)}
            kind = next((each for each in ("operands", "results", "regions", "attributes") if each in read), None)
            parts.get(kind or "", []).append(method.name.removesuffix("_"))
    return list(parts.values())


def _read(path: Path, size: int = -1) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.read(size)
    except OSError:
        return ""
