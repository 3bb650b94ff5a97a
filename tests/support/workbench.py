"""Drives a VS Code window with keys and mouse, and reads what it shows."""

import json
import os
import re
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

# Only a failing test waits this long.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)

# The rectangle of the last occurrence of a text in a line, whose characters are spread over many elements.
_FIND_TEXT = """(line, text) => {
    const characters = [];
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode())
        for (let i = 0; i < walker.currentNode.length; i++) characters.push([walker.currentNode, i]);
    const start = line.textContent.replaceAll("\\u00a0", " ").lastIndexOf(text);
    const [lastNode, lastOffset] = characters[start + text.length - 1];
    const range = document.createRange();
    range.setStart(...characters[start]);
    range.setEnd(lastNode, lastOffset + 1);
    return range.getBoundingClientRect().toJSON();
}"""


class Workbench:
    def __init__(self, page, file):
        page.set_default_timeout(PATIENCE_MS)
        self.page = page
        self.file = file
        groups = page.locator(".editor-group-container")
        self.lines = groups.first.locator(".editor-instance .view-lines").first
        self.beside = groups.nth(1).locator(".editor-instance .view-lines").first
        self.errors = groups.first.locator(".squiggly-error")
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.notifications = page.locator(".notifications-toasts")
        self.server_starts = page.locator(".panel .view-line", has_text="Starting")

    def open(self, url):
        payload = [["openFile", f"vscode-remote://{urlsplit(url).netloc}{self.file}"]]
        self.page.goto(url + "?" + urlencode({"folder": self.file.parent, "payload": json.dumps(payload)}))
        self.lines.wait_for()

    def configure(self, settings):
        """Replaces the workspace's settings."""
        folder = self.file.parent / ".vscode"
        folder.mkdir(exist_ok=True)
        (folder / "settings.json").write_text(json.dumps(settings))

    def run(self, command):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{command}")
        self.page.locator(".quick-input-list .label-name", has_text=re.compile(f"^{re.escape(command)}$")).click()

    def box(self, line, text):
        """Where `text` is on the screen, in the line that contains `line`."""
        return self.lines.locator(".view-line", has_text=line).evaluate(_FIND_TEXT, text)

    def point_at(self, line, text):
        box = self.box(line, text)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)

    def click(self, line, text):
        self.point_at(line, text)
        self.page.mouse.down()
        self.page.mouse.up()

    def hover(self, line, text):
        """Asks by keyboard: a hover under the mouse closes whenever the editor is redrawn."""
        self.page.keyboard.press("Escape")
        self.click(line, text)
        self.run("Show or Focus Hover")
        return self.page.locator(".monaco-resizable-hover .monaco-hover:visible")

    def rename(self, line, text, new_name):
        self.click(line, text)
        self.page.keyboard.press("F2")
        box = self.page.locator(".rename-box input")
        expect(box).to_be_focused()
        box.fill(new_name)
        box.press("Enter")

    def type_at_end(self, line, text):
        self.click(line, line)
        self.page.keyboard.press("End")
        self.page.keyboard.insert_text(text)

    def expect_cursor(self, line, column):
        expect(self.cursor).to_have_text(re.compile(rf"Ln {line}, Col {column}\b"))

    def wait_until(self, condition):
        """Polls for something that the window does not show."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {condition}"
            self.page.wait_for_timeout(100)

    def screenshot(self, name):
        if folder := os.environ.get("MLIRD_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")
