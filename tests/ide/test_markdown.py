import pytest

from mlird.ide.markdown import code_block, escape, inline_code, paragraphs, plain_text, shorten, shorten_constants


def test_backticks_in_code_do_not_end_it():
    assert code_block("a\n```\nb", "toy") == "````toy\na\n```\nb\n````"
    assert inline_code("`a`\n b") == "`` `a` b ``"


def test_escaping_disarms_markup_and_leaves_names_alone():
    assert escape("[x](y) <b> *z* _w_ iter_args") == r"\[x\](y) \<b\> \*z\* \_w\_ iter_args"


@pytest.mark.parametrize("text", ["tensor<*xf32>", "`a` **b** [c](d)", r"a\*b", "# 1. x"])
@pytest.mark.parametrize("mark", [code_block, inline_code, escape])
def test_plain_text_gives_back_what_the_user_wrote(mark, text):
    assert plain_text(paragraphs("**Title**", "", mark(text))) == f"Title\n\n{text}"


def test_long_constants_keep_both_ends():
    assert shorten("abcdefghijkl", 9) == "abcde…jkl"
    shortened = shorten_constants(f'%w = arith.constant dense<"0x{"AB" * 5000}"> : tensor<1250xf32>')
    assert shortened.startswith('%w = arith.constant dense<"0xABAB')
    assert shortened.endswith('AB"> : tensor<1250xf32>')
    assert len(shortened) < 100
