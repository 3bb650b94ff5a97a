"""Drives a VS Code window with keys and mouse, and reads what it shows."""

import json
import os
import re
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

# Only a failing test waits this long.
PATIENCE_MS = int(os.environ.get("MLIRD_PATIENCE_MS", 60_000))
expect.set_options(timeout=PATIENCE_MS)

# The rectangle of the last occurrence of a text in a line, whose characters are spread over many elements.
# It finds the line itself, because a redraw may replace that element between two calls.
_FIND_TEXT = """(lines, [clue, text]) => {
    const plain = (element) => element.textContent.replaceAll("\\u00a0", " ");
    const line = [...lines.children].find((each) => plain(each).includes(clue));
    const characters = [];
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode())
        for (let i = 0; i < walker.currentNode.length; i++) characters.push([walker.currentNode, i]);
    const start = plain(line).lastIndexOf(text);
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
        self.problems = page.locator('[id="status.problems"]')
        self.notifications = page.locator(".notifications-toasts")
        self.server_starts = page.locator(".panel .view-line", has_text="Starting")

    def open(self, url):
        payload = [["openFile", f"vscode-remote://{urlsplit(url).netloc}{self.file}"]]
        self.page.goto(url + "?" + urlencode({"folder": self.file.parent, "payload": json.dumps(payload)}))
        self.lines.wait_for()

    def reload(self):
        # An address that names a file would open that, in place of the editors from before.
        self.page.evaluate("history.replaceState(null, '', location.href.replace(/&payload=.*/, ''))")
        with self.page.expect_navigation():
            self.run("Developer: Reload Window")

    def configure(self, settings):
        """Replaces the workspace's settings."""
        folder = self.file.parent / ".vscode"
        folder.mkdir(exist_ok=True)
        (folder / "draft").write_text(json.dumps(settings))
        (folder / "draft").replace(folder / "settings.json")

    def reconfigure(self, settings, has_applied):
        """Writes again and again, since VS Code misses a change that comes before it has begun to watch the file."""

        def applied():
            self.configure(settings)
            self.page.wait_for_timeout(1_000)
            return has_applied()

        self.wait_until(applied)

    def run(self, command):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{command}")
        self.page.locator(".quick-input-list .label-name", has_text=re.compile(f"^{re.escape(command)}$")).click()

    def focus(self):
        """Not by a click, which a lens may catch."""
        self.run("View: Focus First Editor Group")
        expect(self.page.locator(".editor-instance .monaco-editor.focused").first).to_be_visible()

    def answer(self, text):
        """Fills in the box that a command has opened, and accepts."""
        box = self.page.locator(".quick-input-box input")
        expect(box).not_to_have_value(re.compile("^>"))
        self.page.wait_for_timeout(500)
        box.fill(text)
        self.page.wait_for_timeout(500)
        box.press("Enter")

    def lens(self, title):
        return self.page.locator(".codelens-decoration a", has_text=title).first

    def box(self, line, text):
        """Where `text` is on the screen, in the line that contains `line`."""
        expect(self.lines).to_contain_text(line)
        return self.lines.evaluate(_FIND_TEXT, [line, text])

    def error_box(self):
        """Where the first squiggle is on the screen."""
        find = "() => document.querySelector('.squiggly-error')?.getBoundingClientRect().toJSON()"
        return self.page.wait_for_function(find).json_value()

    def point_at(self, line, text):
        box = self.box(line, text)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
        return box

    def click(self, line, text):
        """Clicks again if a lens or a hint has moved the text meanwhile."""

        def has_hit():
            aimed_at = self.point_at(line, text)
            self.page.mouse.down()
            self.page.mouse.up()
            now = self.box(line, text)
            return all(abs(now[axis] - aimed_at[axis]) < 2 for axis in "xy")

        self.wait_until(has_hit)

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
