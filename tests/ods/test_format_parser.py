import pytest

from mlird.ods.format_parser import parse_format


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("$a `,` `` `\\n` attr-dict", ["$a", ",", ["space", ""], ["space", "\n"], ["directive", "attr-dict", []]]),
        ("qualified(type($a))", [["directive", "qualified", [["directive", "type", ["$a"]]]]]),
        ("(`to` $a^)?", [["optional", ["to", "$a"], [], "$a", False]]),
        ("(`none`) : ($a^)?", [["optional", ["none"], ["$a"], "$a", True]]),
        ("oilist(`a` $a | `b`)", [["oilist", [["a", "$a"], ["b"]]]]),
        ('custom<List>($a, "\\"by\\"", "1 + 2")', [["custom", "List", ["$a", "by", ""]]]),
    ],
)
def test_format(text, tree):
    assert parse_format(text) == tree


@pytest.mark.parametrize("text", ["(`to` $a)?", "future-directive", "type($a"])
def test_unreadable_format(text):
    assert parse_format(text) is None
