"""Remembers whether the user wants the `*-opt` tool of a project's Python environment."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mlird.workspace import cache
from mlird.workspace.project import Workspace


class Offer(NamedTuple):
    tool: Path
    key: str

    @property
    def answer(self) -> bool | None:
        """None if the user has not been asked."""
        stored = cache.load(self.key)
        return None if stored is None else stored is True

    def store(self, answer: bool) -> None:
        cache.store(self.key, answer)


def offer_for(workspace: Workspace, path: Path) -> Offer | None:
    tools = (each for package in workspace.bindings_for(path).packages for each in package.opt_tools)
    tool = next(filter(Path.is_file, tools), None)
    return Offer(tool, cache.key_of(["offer", str(workspace.root_of(path)), str(tool)])) if tool else None


def accepted_tool(workspace: Workspace, path: Path) -> str | None:
    offer = offer_for(workspace, path)
    return str(offer.tool) if offer and offer.answer else None
