"""A line's indentation."""

import pytest

from mlird.text.buffer import Buffer
from mlird.text.lines import indentation_at, new_line_at


@pytest.mark.parametrize(
    ("text", "offset", "span", "new_line"),
    [
        ("a\n \tb c\n", 6, (2, 4), "\n \t"),
        ("\ufeff  a\r\n", 0, (1, 3), "\r\n  "),
        ("a\r\n  \r\n  b", 3, (3, 5), "\r\n  "),
        (" a\rb\r", 1, (0, 1), "\r "),
        ("a\r b", 3, (2, 3), "\r "),
        ("a\n\nb", 0, (0, 0), "\n"),
        ("", 0, (0, 0), "\n"),
    ],
)
def test_indentation(text, offset, span, new_line):
    assert (indentation_at(Buffer(text), offset), new_line_at(Buffer(text), offset)) == (span, new_line)
