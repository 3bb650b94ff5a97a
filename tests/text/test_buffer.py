import random
import re

import pytest

from mlird.text import buffer as buffer_module
from mlird.text.buffer import Buffer, Encoding

CODECS = {Encoding.UTF8: ("utf-8", 1), Encoding.UTF16: ("utf-16-le", 2), Encoding.UTF32: ("utf-32-le", 4)}
ALPHABET = ["a", "bc", " ", "\n", "\n", "\r", "\r\n", "é", "😀", "\f", "\u2028", "x" * 20]


def random_text(rng, length):
    return "".join(rng.choices(ALPHABET, k=rng.randrange(length)))


def check_against(buffer, text, rng):
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    assert (buffer.text, len(buffer), buffer.line_count) == (text, len(text), len(starts))
    assert [buffer.line_offset(line) for line in range(len(starts) + 1)] == [*starts, len(text)]
    encoding = rng.choice(list(Encoding))
    codec, unit = CODECS[encoding]
    positions = []
    for offset in range(len(text) + 1):
        line = sum(start <= offset for start in starts) - 1
        end = re.compile(r"[^\r\n]*").match(text, starts[line]).end()
        positions.append((line, len(text[starts[line] : offset].encode(codec)) // unit))
        assert buffer.position(offset, encoding) == positions[-1]
        assert buffer.offset(*positions[-1], encoding) == min(offset, end)
        assert (buffer.line_of(offset), buffer.line_start(offset), buffer.line_end(offset)) == (line, starts[line], end)
    assert buffer.positions(range(len(text) + 1), encoding) == positions
    shuffled = rng.sample(range(len(text) + 1), len(text) + 1)
    assert buffer.positions(shuffled, encoding) == [positions[offset] for offset in shuffled]
    low, high = sorted(rng.randrange(len(text) + 3) for _ in range(2))
    assert buffer.slice(low, high) == text[low:high]
    assert all(text.startswith(piece, offset) for offset, piece in buffer.pieces(low, high))
    word = re.compile("[a-z]+")
    assert list(buffer.finditer(word, low, high)) == [match.span() for match in word.finditer(text, low, high)]


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_match_a_plain_string(seed, monkeypatch):
    monkeypatch.setattr(buffer_module, "_PIECE_SIZE", 6)
    monkeypatch.setattr(buffer_module, "_MAX_PIECE_SIZE", 12)
    rng = random.Random(seed)
    text = random_text(rng, 40)
    buffer = Buffer(text)
    for _ in range(40):
        start = rng.randrange(len(text) + 1)
        end = min(len(text), start + rng.choice([0, 1, 3, 30, 1000]))
        new = random_text(rng, rng.choice([1, 3, 12]))
        buffer.replace(start, end, new)
        text = text[:start] + new + text[end:]
        check_against(buffer, text, rng)


def test_positions_out_of_range_are_clamped():
    buffer = Buffer("ab\r\ncd")
    assert [buffer.offset(0, 3), buffer.offset(1, 99), buffer.offset(7, 0), buffer.offset(-1, 1)] == [2, 6, 6, 0]
    assert buffer.positions([-1, 99]) == [(0, 0), (1, 2)]
    assert (buffer.slice(-5, 1), buffer.slice(4, 99), buffer.slice(3, 1)) == ("a", "cd", "")


def test_a_column_inside_a_character_means_its_start():
    buffer = Buffer("a😀b")
    assert [buffer.offset(0, column, Encoding.UTF16) for column in range(5)] == [0, 1, 1, 2, 3]
    assert [buffer.offset(0, column, Encoding.UTF8) for column in range(7)] == [0, 1, 1, 1, 1, 2, 3]


def test_a_huge_line_is_a_piece_of_its_own():
    huge = "w" * 100_000 + "\n"
    assert [text for _, text in Buffer(f"a\n{huge}b\n").pieces()] == ["a\n", huge, "b\n"]
