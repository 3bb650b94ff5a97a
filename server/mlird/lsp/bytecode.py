"""The command that decodes bytecode."""

from __future__ import annotations

from functools import partial

from mlird.lsp.convert import path_of
from mlird.lsp.routes import Routes
from mlird.lsp.server import Server
from mlird.text.diagnostics import Refusal

routes = Routes()


@routes.command("mlird.decodeBytecode")
async def decode_bytecode(server: Server, uri: str) -> str:
    from mlird.bytecode.container import MAGIC
    from mlird.lsp.verifying import offered_tool
    from mlird.workspace.documents.bytecode import NoTool, mapped, text_of_bytecode

    path = path_of(uri)
    data = mapped(path) if path and path.is_file() and path.stat().st_size else None
    if path is None or data is None or bytes(data[: len(MAGIC)]) != MAGIC:
        raise Refusal(f"{path or uri} is not a file of MLIR bytecode")
    work = partial(text_of_bytecode, data, path, server.project, False)
    try:
        return await server.in_thread(work)
    except NoTool:
        if await offered_tool(server, path) is None:
            raise
        return await server.in_thread(work)
