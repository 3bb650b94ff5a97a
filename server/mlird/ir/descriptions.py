"""Predicate trees in words, for messages and hovers."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.kinds import KINDS
from mlird.ir.predicates import Tree

_LONGEST = 160
_COMPARISONS = {"==": "", "!=": "other than ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_SIGNEDNESS = {None: "an", "": "a signless", "s": "a signed", "u": "an unsigned"}
_QUALITIES = {
    "rank": "a rank", "static_shape": "a static shape", "strides": "a strided layout",
    "some_scalable": "a scalable dimension", "all_scalable": "only scalable dimensions", "one_bit": "one bit set",
    "order": "ascending order",
}  # fmt: skip
_PARTS = {
    "element": "element type", "element_or_self": "element type", "element_count": "element count", "type_of": "type",
    "unsigned_value": "value", "scalable": "scalability", "kind": "kind", "drop_back": "leading part",
}  # fmt: skip
# Where a conjunction has several nouns, the last in this order says the most.
_SPECIFIC = ("ShapedType", "ValueSemantics", "VectorType", "TensorType", "BaseMemRefType")


def describe_constraint(tree: Tree, record_name: str = "") -> str:
    """A noun phrase. The record's name stands in for one that is unknown or too long."""
    text = _noun(tree)
    if record_name and (not text or len(text) > _LONGEST):
        return f"a valid {record_name}"
    return _shortened(text) or "what its dialect allows"


def describe_condition(tree: Tree) -> str:
    """A clause."""
    return _shortened(_clause(tree)) or "its types fit together"


def _shortened(text: str) -> str:
    return text if len(text) <= 2 * _LONGEST else text[: 2 * _LONGEST].rpartition(" ")[0] + " ..."


def _noun(tree: Tree) -> str:
    """Empty if nothing can be said."""
    match tree:
        case True:
            return "anything"
        case ["is", kind]:
            return KINDS[kind].noun
        case ["is_type" | "is_dialect" | "called", text, *_]:
            return str(text)
        case ["is_integer", signedness, width]:
            return f"{_SIGNEDNESS[signedness]} integer" + (f" of {width} bit{'s' * (width != 1)}" if width else "")
        case ["in_dialect", name]:
            return f"a {name} type"
        case ["implements", interface, _]:
            return f"an instance of {interface}"
        case ["among", *options]:
            return listed([_term(option) for option in options], "or")
        case ["compare", operator, bound]:
            return _COMPARISONS[operator] + _term(bound)
        case ["within_bits", mask]:
            return f"within the bits {mask:#x}"
        case ["not", ["compare", "<", bound]]:
            return f"at least {bound}"
        case ["not", inner]:
            return f"anything but {text}" if (text := _noun(inner)) else ""
        case ["or", *options]:
            return _alternatives(options)
        case ["and", *parts]:
            return _qualified(parts)
        case ["of" | "has" | "all", *_]:
            return _qualified([tree])
    return ""


def _alternatives(options: Sequence[Tree]) -> str:
    scalars = [each for each in options if not (isinstance(each, list) and each[0] == "and")]
    same = ["of", ["element", ["self"]], scalars[0] if len(scalars) == 1 else ["or", *scalars]]
    texts = []
    for option in options:
        if len(scalars) > 1 and isinstance(option, list) and option[0] == "and" and same in option:
            texts.append(_qualified([part for part in option[1:] if part != same], "of those"))
        else:
            texts.append(_noun(option) or "what its dialect allows")
    texts = list(dict.fromkeys(texts))
    return ", or ".join(texts) if any(" or " in text for text in texts[:-1]) else listed(texts, "or")


def _qualified(parts: Sequence[Tree], *given: str) -> str:
    """A noun, and what is asked of its parts."""
    nouns: list[Tree] = []
    contents, features, exceptions = list(given), [], []
    for part in parts:
        match part:
            case ["of", ["element" | "element_or_self", _] | ["parameter", _, ["text", "elementType"]], inner]:
                contents += [f"of {text}"] if (text := _noun(inner)) else []
            case ["all", inner] | ["of", ["elements", _], ["all", inner]]:
                features += [f"each item {text}"] if (text := _noun(inner)) else []
            case ["of", ["held_type", _], inner]:
                contents += [f"that is {text}"] if (text := _noun(inner)) else []
            case ["of", ["shape", _], ["all", inner]]:
                features.append(f"each size {_noun(inner)}")
            case ["of", step, inner]:
                features += [f"{_part(step)} {text}"] if (text := _noun(inner)) else []
            case ["not", ["of", step, inner]]:
                features += [f"{_part(step)} {text}"] if (text := _noun(["not", inner])) else []
            case ["has", quality]:
                features.append(_QUALITIES[quality])
            case ["not", inner] if inner[0] != "compare":
                exceptions += [text] if (text := _noun(inner)) else []
            case _ if _noun(part):
                nouns.append(part)
    general = [each for kind in _SPECIFIC for each in nouns if each == ["is", kind]]
    heads = [each for each in nouns if each not in general] or general[-1:]
    words = [" and ".join(map(_noun, heads)) or ("one" if contents or features or exceptions else ""), *contents]
    words += [f"with {listed(features, 'and')}"] if features else []
    words += [f"other than {listed(exceptions, 'or')}"] if exceptions else []
    return " ".join(words)


def _part(step: Tree) -> str:
    match step:
        case ["parameter", _, ["text", name]]:
            return str(name)
        case ["at", _, position]:
            return "last entry" if position == -1 else f"entry {_term(position)}"
        case [str(name), *_]:
            return _PARTS.get(name, name.replace("_", " "))
    return "part"


def _clause(tree: Tree) -> str:
    match tree:
        case ["and" | "or" as word, *parts]:
            return listed([text for part in parts if (text := _clause(part))], word)
        case ["of", ["count", _], _] | None:
            return ""
        case ["of", subject, ["of", ["type_of", _], inner]] | ["of", subject, inner]:
            return f"{_term(subject)} is {text}" if (text := _noun(inner)) else ""
        case ["==", ["present", left], ["present", right]]:
            return f"'{left}' and '{right}' are given together"
        case ["present", name]:
            return f"'{name}' is given"
        case ["not", ["of", subject, inner]]:
            return _clause(["of", subject, ["not", inner]])
        case ["not", inner]:
            return f"it is not so that {text}" if (text := _clause(inner)) else ""
        case [operator, left, right] if operator in _COMPARISONS:
            return f"{_term(left)} {'equals ' if operator == '==' else 'is ' + _COMPARISONS[operator]}{_term(right)}"
    return ""


def _term(tree: Tree) -> str:
    match tree:
        case bool():
            return str(tree).lower()
        case int():
            return str(tree)
        case ["text", text]:
            return f'"{text}"'
        case ["type", text]:
            return str(text)
        case ["list", *members]:
            return f"[{', '.join(map(_term, members))}]"
        case ["named", name]:
            return f"'{name}'"
        case ["operand" | "result" as noun, position]:
            return f"{noun} #{position}"
        case ["+" | "-" | "*" | "/" | "%" as operator, left, right]:
            return f"{_term(left)} {operator} {_term(right)}"
        case ["if", _, then, _] | ["type_of", then]:
            return _term(then)
        case [_, list() as subject, *_]:
            return f"the {_part(tree)} of {_term(subject)}"
    return "it"


def listed(words: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
