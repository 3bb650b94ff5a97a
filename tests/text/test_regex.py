import pkgutil
import re
from importlib import import_module

import mlird
from mlird.text.regex import regex


def test_it_answers_as_a_compiled_pattern():
    word = regex(r"[a-z]+", re.IGNORECASE)
    early = word.findall
    assert word.match("1 Ab", 2).span() == (2, 4)
    assert word.sub("x", "Ab 1 c", count=1) == "x 1 c"
    assert early("Ab c") == ["Ab", "c"]


def test_every_constant_compiles():
    names = [each.name for each in pkgutil.walk_packages(mlird.__path__, "mlird.") if "__" not in each.name]
    values = [value for name in names for value in vars(import_module(name)).values()]
    patterns = [each for each in values if type(each) is type(regex(""))]
    assert len(patterns) > 300
    for each in patterns:
        each.match(each.pattern[:0])
