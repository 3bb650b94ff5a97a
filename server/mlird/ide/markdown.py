"""All that features need to write Markdown: `mlird.text.markdown`, and ways to shorten, tame and strip it."""

from __future__ import annotations

import re

from mlird.skeleton.patterns import OPEN_STRING
from mlird.text.markdown import code_block as code_block
from mlird.text.markdown import escape as escape
from mlird.text.markdown import escape_line as escape_line
from mlird.text.markdown import inline_code as inline_code
from mlird.text.markdown import paragraphs as paragraphs
from mlird.text.regex import regex

_LONG_STRING = regex(OPEN_STRING)
_MARKUP = regex(
    r"^(?P<fence>`{3,})[^`\n]*\n(?P<block>.*?)\n(?P=fence)$"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<ticks>`+)(?P<pad> ?)(?P<code>.+?)(?P=pad)(?<!`)(?P=ticks)(?!`)"
    r"|\[(?P<label>(?:[^\]\\\n]|\\.)*)\]\((?P<url>[^)\s]*)\)"
    r"|\*\*|(?<![\w*])\*(?=\S)|(?<=\S)\*(?![\w*])|^#+ ",
    re.MULTILINE | re.DOTALL,
)
_AUTHORED = regex(
    r"(?P<fence>^[ \t]*```.*?(?:^[ \t]*```[ \t]*$|\Z))|`[^`]+`"
    r"|^#+ +(?P<heading>[^\n<\[]+)$|(?P<active>[<\\]|!(?=\[)|\](?=:|\((?!https?://)))",
    re.MULTILINE | re.DOTALL,
)


def authored(markdown: str) -> str:
    """Documentation that is written in Markdown, with small headings and no HTML, images or links off the web."""
    return _AUTHORED.sub(_tamed, markdown)


def _tamed(match: re.Match[str]) -> str:
    if match["heading"]:
        return f"**{match['heading'].strip()}**"
    return f"\\{match[0]}" if match["active"] else match[0]


def shorten(text: str, limit: int = 200) -> str:
    """At most `limit` characters. The middle goes, because an op's name and its type stand at the two ends."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit - limit // 3 - 1], text[len(text) - limit // 3 :]
    # The cut falls between words, unless that would lose much.
    before, after = head.rfind(" ", len(head) // 2), tail.find(" ", 0, len(tail) // 2)
    return f"{head[: before + 1] or head}…{tail[max(after, 0) :]}"


def shorten_constants(code: str, limit: int = 200, string_limit: int = 48) -> str:
    """Code with each long string shortened, and then each line that is still longer than `limit`."""
    code = _LONG_STRING.sub(lambda match: shorten(match[0], string_limit), code)
    return "\n".join(shorten(line, limit) for line in code.split("\n"))


def plain_text(markdown: str) -> str:
    """The text without its markup, for clients that show no Markdown."""
    return _MARKUP.sub(_unmarked, markdown)


def _unmarked(match: re.Match[str]) -> str:
    if match["url"] is not None:
        return f"{plain_text(match['label'])} ({match['url']})"
    return match["block"] or match["escaped"] or match["code"] or ""
