"""Finds the real editors. `.ci/editors` installs them and sets the environment variables read here."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.oracles import version_of


def missing(what):
    (pytest.fail if os.environ.get("MLIRD_REQUIRE_EDITORS") else pytest.skip)(f"needs {what}; see .ci/editors")


def program(name, oldest=()):
    variable = "MLIRD_" + name.upper().replace("-", "_")
    found = os.environ.get(variable) or shutil.which(name) or missing(f"{name} on PATH or in {variable}")
    if oldest and version_of(found, "--version") < oldest:
        missing(f"{name} {'.'.join(map(str, oldest))} or later, which {found} is not")
    return found


@pytest.fixture(scope="session")
def nvim():
    return program("nvim", (0, 11))


@pytest.fixture(scope="session")
def code_server(tmp_path_factory):
    """code-server with the built extension installed."""
    vsix = os.environ.get("MLIRD_VSIX") or missing("the built extension in MLIRD_VSIX")
    from support.code_server import CodeServer

    server = CodeServer(Path(program("code-server")), tmp_path_factory.mktemp("extensions"))
    if server.version(tmp_path_factory.mktemp("version")) < (4, 91):
        missing("code-server 4.91 or later")
    server.install(Path(vsix).resolve(), tmp_path_factory.mktemp("installer"))
    return server


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("the packages in tests/editors/requirements.txt")
    offline = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=offline) as opened:
        yield opened


@pytest.fixture
def vscode(code_server, browser, tmp_path, request):
    """Opens a file of the folder `tmp_path/project` in a fresh VS Code."""
    from support.workbench import Workbench

    def open_file(name, text, *, settings=None, trusted=True, server=code_server):
        file = tmp_path / "project" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
        url = cleanup.enter_context(server.serving(tmp_path / "home", trusted=trusted))
        context = cleanup.enter_context(browser.new_context(viewport={"width": 1200, "height": 680}))
        editor = Workbench(context.new_page(), file)
        cleanup.callback(editor.screenshot, f"end-of-{request.node.name}")
        editor.configure(settings or {})
        editor.open(url)
        return editor

    with ExitStack() as cleanup:
        yield open_file


@pytest.fixture
def expect(vscode):
    """Playwright's waiting assertions. Imported late, since Playwright is optional."""
    from playwright.sync_api import expect

    return expect
