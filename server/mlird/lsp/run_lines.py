"""Hover and completion for the flags in a RUN line, which only the tool itself can list."""

from __future__ import annotations

from functools import partial

from lsprotocol import types

from mlird.ide.markdown import code_block, escape, inline_code, paragraphs
from mlird.ide.results import CompletionItem, CompletionKind, Completions, Hover
from mlird.lsp.routes import Query
from mlird.testing.flags import Flag, flags_of
from mlird.testing.runner import Runner
from mlird.text.diagnostics import Refusal


async def hover(query: Query, tool: str, start: int, end: int) -> types.Hover | None:
    name = "--" + query.document.buffer.slice(start, end).lstrip("-")
    flag = (await _flags(query, tool)).get(name)
    return query.hover(Hover(start, end, paragraphs(code_block(name, "text"), _described(flag)))) if flag else None


async def completion(query: Query, tool: str, start: int, end: int) -> types.CompletionList:
    dashes = "--" if query.document.buffer.slice(start, end)[:2] in ("-", "--") else "-"
    flags = await _flags(query, tool)
    items = [CompletionItem(dashes + name[2:], CompletionKind.KEYWORD, tool, _described(flags[name])) for name in flags]
    return query.completions(Completions(start, end, items))


async def _flags(query: Query, tool: str) -> dict[str, Flag]:
    try:
        program = Runner.for_file(query.server.project, query.document.path).find_program(tool)
    except Refusal:
        return {}
    return await query.server.in_thread(partial(flags_of, program)) if program else {}


def _described(flag: Flag) -> str:
    options = (f"- {inline_code(name)}: {escape(summary)}" for name, summary in flag.options)
    return paragraphs(escape(flag.summary), "\n".join(options))
