"""The commands that decode bytecode."""

from __future__ import annotations

from functools import partial

from mlird.lsp.convert import path_of
from mlird.lsp.routes import Query, Routes
from mlird.lsp.server import Server
from mlird.text.diagnostics import Refusal

routes = Routes()


@routes.command("mlird.decodeBytecode")
async def decode_bytecode(server: Server, uri: str) -> str:
    from mlird.bytecode.wrappers import module_in
    from mlird.workspace.documents.bytecode import mapped, text_of_bytecode

    path = path_of(uri)
    data = module_in(mapped(path)) if path and path.is_file() and path.stat().st_size else None
    if data is None:
        raise Refusal(f"{path or uri} is not a file of MLIR bytecode")
    return await server.in_thread(partial(text_of_bytecode, data, path, server.project, False))


@routes.document_command("mlird.openKernel")
async def open_kernel(query: Query, line: int) -> None:
    from mlird.lsp.dumps import go_to_line
    from mlird.workspace import cache
    from mlird.workspace.documents.bytecode import text_of_bytecode
    from mlird.workspace.documents.kernels import kernel_on

    server, path = query.server, query.document.path
    data = memoryview(kernel_on(query.analysis, line))
    text = await server.in_thread(partial(text_of_bytecode, data, path, server.project, False))
    await go_to_line(server, cache.scratch_file(f"kernel-{cache.key_of(text)[:8]}.mlir", text).as_uri(), 0)
