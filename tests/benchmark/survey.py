"""Times every command and every request, on a small and a large model."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

from benchmark.model import stages
from benchmark.timing import Session
from support.lsp_client import LspClient, span
from support.mlir import ORACLE

LAYERS = {"small": 1, "large": 24}
_OPERAND = re.compile(r"= (?:arith\.divf|llvm\.fdiv) %(?=\w)")


def print_survey(server):
    columns = {name: {**commands(server, size), **requests(server, size)} for name, size in LAYERS.items()}
    print(f"\n{'ms':44}{''.join(f'{name:>9}' for name in columns)}")
    for job in columns["small"]:
        print(f"  {job:42}{''.join(f'{column[job]:9.0f}' for column in columns.values())}")


def middle_site(text):
    sites = list(_OPERAND.finditer(text))
    return sites[len(sites) // 2].end()


def commands(server, layers):
    texts = stages(layers)
    line = {name: text.count("\n", 0, middle_site(text)) + 1 for name, text in texts.items()}
    jobs = [
        *(f"check {name}" for name in ("linalg.mlir", "llvm.mlir", "llvm.mlirbc", "dump.mlir")),
        *(f"format --check {name}" for name in ("llvm.mlir", "dump.mlir")),
        "generic llvm.mlir",
        "diff llvm.mlir llvm.mlirbc",
        "passes dump.mlir",
        "passes dump.mlir --find arith.divf",
        "diff dump.mlir --section 16",
        "diff dump.mlir --section 19",
        "compare dump.mlir dump.mlir",
        "trace dump.mlir:{dump}",
        "slice llvm.mlir:{llvm}",
        "graph llvm.mlir:{llvm}",
        "stats linalg.mlir",
        "strip llvm.mlir",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, f"{name}.mlir").write_text(text)
        _run([ORACLE, "llvm.mlir", "--emit-bytecode", "-o", "llvm.mlirbc"], folder)
        times = {"mlir-opt llvm.mlir": _run([ORACLE, "llvm.mlir"], folder)}
        return times | {
            re.sub(r"{\w+}", "LINE", job): _run([*server, *job.format(**line).split()], folder) for job in jobs
        }


def _run(command, folder):
    start = perf_counter()
    with open(os.devnull, "wb") as sink:
        done = subprocess.run(command, cwd=folder, stdout=sink, stderr=subprocess.PIPE, check=False)
    assert done.returncode in (0, 1), done.stderr
    return 1000 * (perf_counter() - start)


def requests(server, layers):
    """The first of each kind, once the file has been read."""
    times = {}
    for name in ("llvm", "dump"):
        with LspClient(server) as client:
            client.initialize()
            session = Session(client, text := stages(layers)[name], "mlir")
            session.open()
            cursor = session.position(middle_site(text))
            here, screen = {"position": cursor}, {"range": span(cursor["line"], 0, 0, cursor["line"] + 100)}
            jobs = {
                **dict.fromkeys(["hover", "definition", "documentHighlight", "completion", "signatureHelp"], here),
                "references": here | {"context": {"includeDeclaration": True}},
                "rename": here | {"newName": "%renamed"},
                "codeAction": {"range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}},
                **dict.fromkeys(["inlayHint", "semanticTokens/range"], screen),
                **{
                    each: {}
                    for each in ("documentSymbol", "codeLens", "foldingRange", "documentLink", "semanticTokens/full")
                },
                "formatting": {"options": {"tabSize": 2, "insertSpaces": True}},
            }
            for feature, params in jobs.items():
                with session.timed(feature):
                    client.ask(feature, session.uri, **params)
            times |= {f"{name}.mlir: {figure}": samples[0] for figure, samples in session.samples.items()}
    return times
