"""What the client can do, and what its user has set."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeVar

from mlird.lsp.params import Params
from mlird.text.buffer import Encoding
from mlird.workspace.project import Choices

_T = TypeVar("_T")


class Capabilities:
    """Anything absent, unknown or malformed counts as not supported."""

    def __init__(self, capabilities: Params) -> None:
        def has(path: str) -> bool:
            return capabilities.get(path, False)

        def listed(path: str) -> list[object]:
            return capabilities.get(path, [])

        offered = [name for name in listed("general.positionEncodings") if name in tuple(Encoding)]
        self.encoding = Encoding(str(offered[0])) if offered else Encoding.UTF16

        completion = "textDocument.completion.completionItem"
        signature = "textDocument.signatureHelp.signatureInformation"
        self.markdown_hover = "markdown" in listed("textDocument.hover.contentFormat")
        self.markdown_completion = "markdown" in listed(f"{completion}.documentationFormat")
        self.markdown_signature = "markdown" in listed(f"{signature}.documentationFormat")
        self.snippets = has(f"{completion}.snippetSupport")
        self.parameter_offsets = has(f"{signature}.parameterInformation.labelOffsetSupport")
        self.nested_outline = has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")
        self.prepare_rename = has("textDocument.rename.prepareSupport")
        self.progress = has("window.workDoneProgress")
        self.refreshes_hints = has("workspace.inlayHint.refreshSupport")
        self.refreshes_tokens = has("workspace.semanticTokens.refreshSupport")
        self.watches_files = has("workspace.didChangeWatchedFiles.dynamicRegistration")


@dataclass(frozen=True, slots=True)
class Settings:
    without: frozenset[str] = frozenset()
    inlay_hints: bool = True
    choices: Choices = field(default_factory=Choices)


def read_settings(values: Params) -> tuple[Settings, list[str]]:
    """The settings, with defaults in place of wrong values, and a complaint about each of those."""
    complaints = []

    def read(name: str, default: _T, wanted: str) -> _T:
        value = values.find(name)
        if type(value) is type(default) and (not isinstance(value, list) or all(type(each) is str for each in value)):
            return value
        if value is not None:
            complaints.append(f"the setting 'mlird.{name}' must be {wanted}, and is ignored")
        return default

    without = frozenset(read("without", list[str](), "a list of dialect names"))
    inlay_hints = read("inlayHints", True, "true or false")
    includes = tuple(read("includes", list[str](), "a list of folders"))
    choices = Choices(read("tblgen", "", "a program"), includes, read("optTool", "", "a program"))
    return Settings(without, inlay_hints, choices), complaints
