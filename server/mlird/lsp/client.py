"""What the client can do, and what its user has set."""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder

from mlird.text.buffer import Encoding
from mlird.workspace.choices import Choices

_T = TypeVar("_T")


class Capabilities:
    def __init__(self, declared: types.ClientCapabilities) -> None:
        def find(path: str) -> Any:
            return reduce(lambda part, name: part and getattr(part, name), path.split("."), declared) or ()

        completion = "text_document.completion.completion_item"
        signature = "text_document.signature_help.signature_information"
        diagnostics = "text_document.publish_diagnostics"
        self.encoding = Encoding(ServerCapabilitiesBuilder.choose_position_encoding(declared))
        self.markdown_hover = "markdown" in find("text_document.hover.content_format")
        self.markdown_completion = "markdown" in find(f"{completion}.documentation_format")
        self.markdown_signature = "markdown" in find(f"{signature}.documentation_format")
        self.snippets = bool(find(f"{completion}.snippet_support"))
        self.parameter_offsets = bool(find(f"{signature}.parameter_information.label_offset_support"))
        self.nested_outline = bool(find("text_document.document_symbol.hierarchical_document_symbol_support"))
        self.action_literals = bool(find("text_document.code_action.code_action_literal_support"))
        self.fades = types.DiagnosticTag.Unnecessary in find(f"{diagnostics}.tag_support.value_set")
        self.related_information = bool(find(f"{diagnostics}.related_information"))
        self.shows_tokens = bool(find("text_document.semantic_tokens"))
        self.progress = bool(find("window.work_done_progress"))
        self.shows_documents = bool(find("window.show_document.support"))
        self.shows_status = isinstance(declared.experimental, dict) and declared.experimental.get("mlirdStatus") is True
        self.applies_edits = bool(find("workspace.apply_edit"))
        self.versioned_edits = bool(find("workspace.workspace_edit.document_changes"))
        self.gives_settings = bool(find("workspace.configuration"))
        self.refreshes_hints = bool(find("workspace.inlay_hint.refresh_support"))
        self.refreshes_lenses = bool(find("workspace.code_lens.refresh_support"))
        self.refreshes_tokens = bool(find("workspace.semantic_tokens.refresh_support"))
        self.registers_documents = bool(find("text_document.synchronization.dynamic_registration"))
        self.watches_files = bool(find("workspace.did_change_watched_files.dynamic_registration"))


class Settings(NamedTuple):
    without: frozenset[str] = frozenset()
    inlay_hints: bool = True
    choices: Choices = Choices()
    source_hints: bool = False


def read_settings(values: object) -> tuple[Settings, list[str]]:
    """The settings, with defaults in place of wrong values, and a complaint about each of those."""
    complaints = []

    def read(name: str, default: _T, wanted: str) -> _T:
        value = values.get(name) if isinstance(values, dict) else None
        if type(value) is type(default) and (not isinstance(value, list) or all(type(each) is str for each in value)):
            return value
        if value is not None:
            complaints.append(f"the setting 'mlird.{name}' must be {wanted}, and is ignored")
        return default

    without = frozenset(read("without", list[str](), "a list of dialect names"))
    inlay_hints = read("inlayHints", True, "true or false")
    includes = tuple(read("includes", list[str](), "a list of folders"))
    python = read("pythonEnvironment", "", "a folder or an interpreter")
    choices = Choices(read("tblgen", "", "a program"), includes, read("optTool", "", "a program"), python)
    return Settings(without, inlay_hints, choices, read("sourceHints", False, "true or false")), complaints
