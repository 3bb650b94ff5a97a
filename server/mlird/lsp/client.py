"""What the client can do, and what its user has set."""

from __future__ import annotations

from dataclasses import dataclass

from mlird.lsp.params import Params
from mlird.text.buffer import Encoding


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


@dataclass(frozen=True, slots=True)
class Settings:
    without: frozenset[str] = frozenset()
    inlay_hints: bool = True


def read_settings(values: Params) -> tuple[Settings, list[str]]:
    """The settings, with defaults in place of wrong values, and a complaint about each of those."""
    complaints = []
    without, inlay_hints = values.find("without"), values.find("inlayHints")
    if without is not None and not (isinstance(without, list) and all(isinstance(name, str) for name in without)):
        complaints.append("the setting 'mlird.without' must be a list of dialect names, and is ignored")
        without = None
    if inlay_hints is not None and not isinstance(inlay_hints, bool):
        complaints.append("the setting 'mlird.inlayHints' must be true or false, and is ignored")
    return Settings(frozenset(without or ()), inlay_hints is not False), complaints
