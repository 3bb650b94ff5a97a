"""Predicate trees in words, for messages and hovers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.ir.kinds import KINDS
from mlird.ir.predicates import Tree

_LONGEST = 160
_UNKNOWN = "what its dialect allows"
_COMPARISONS = {"==": "", "!=": "other than ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_SIGNEDNESS = {None: "", "": "signless ", "s": "signed ", "u": "unsigned "}
_QUALITIES = {
    "rank": "a rank", "static_shape": "a static shape", "strides": "a strided layout",
    "some_scalable": "a scalable dimension", "all_scalable": "only scalable dimensions", "order": "ascending order",
}  # fmt: skip
_PARTS = {
    "element": "element type", "element_or_self": "element type", "type_of": "type", "unsigned_value": "value",
    "scalable": "scalability", "drop_back": "leading part",
}  # fmt: skip
# Of several nouns in a conjunction, one that is not here says the most, and else the last of these.
_GENERAL = ("ShapedType", "ValueSemantics", "VectorType", "TensorType", "BaseMemRefType")
_ELEMENT = ["element", ["self"]]


def describe_constraint(tree: Tree, record_name: str = "") -> str:
    """A noun phrase. The record's name stands in for one that is unknown or too long."""
    text = _noun(tree)
    if record_name and (not text or len(text) > _LONGEST):
        return f"a valid {record_name}"
    return _shortened(text) or _UNKNOWN


def describe_condition(tree: Tree) -> str:
    """A clause."""
    return _shortened(_clause(tree)) or "its types fit together"


def listed(words: Sequence[str], conjunction: str) -> str:
    if any(" or " in word or " and " in word for word in words[:-1]):
        return f", {conjunction} ".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def _shortened(text: str) -> str:
    return text if len(text) <= 2 * _LONGEST else text[: 2 * _LONGEST].rpartition(" ")[0] + " ..."


def _noun(tree: Tree, plural: bool = False) -> str:
    """Empty if nothing can be said."""
    match tree:
        case True:
            return "anything"
        case ["is", kind]:
            return _in_number(KINDS[kind].noun, plural)
        case ["called", noun, _]:
            return _in_number(noun, plural)
        case ["is_type" | "is_dialect", text]:
            return str(text)
        case ["is_integer", signedness, width]:
            return _integers(signedness, [width] if width else [], plural)
        case ["in_dialect", name]:
            return _in_number(f"a {(name[1:] and name) or 'dialect'} type", plural)
        case ["implements", interface, _]:
            return _in_number(f"an instance of {interface}", plural)
        case ["among", *options]:
            return _options(options)
        case ["compare", operator, bound]:
            return _COMPARISONS[operator] + _term(bound)
        case ["within_bits", mask]:
            return f"within the bits {mask:#x}"
        case ["has", "one_bit"]:
            return "a power of two"
        case ["not", ["compare", "<", bound]]:
            return f"at least {bound}"
        case ["not", inner]:
            return f"anything but {text}" if (text := _noun(inner, plural)) else ""
        case ["or", *options]:
            return _alternatives(options, plural)
        case ["and", *parts]:
            return _qualified(parts, plural)
        case ["of" | "has" | "all", *_]:
            return _qualified([tree], plural)
    return ""


def _in_number(noun: str, plural: bool) -> str:
    """The plural of `a tensor` or `an instance of X`."""
    if plural and noun == "a dictionary":
        return "dictionaries"
    return (
        re.sub(r"^an? (.+?)(?= of | with| that |$)", r"\1s", noun).replace(" or ", "s or ")
        if plural and noun[0] == "a"
        else noun
    )


def _integers(signedness: str | None, widths: Sequence[int], plural: bool) -> str:
    noun = f"{_SIGNEDNESS[signedness]}integer"
    noun = _in_number(f"{'an' if noun[0] in 'iu' else 'a'} {noun}", plural)
    return f"{noun} of {_options(widths)} bit{'s' * (widths != [1])}" if widths else noun


def _options(options: Sequence[Tree]) -> str:
    if not all(type(option) is int for option in options):
        return listed([_term(option) for option in options], "or")
    numbers = sorted(options)
    if len(numbers) > 3 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return f"{numbers[0]} to {numbers[-1]}"
    return listed([str(number) for number in numbers], "or")


def _alternatives(options: Sequence[Tree], plural: bool) -> str:
    scalars = [each for each in options if not (isinstance(each, list) and each[0] == "and")]
    same = ["of", _ELEMENT, scalars[0] if len(scalars) == 1 else ["or", *scalars]]
    widths = [each[2] for each in scalars if each and each[:2] == ["is_integer", None] and each[2]]
    texts = []
    for option in scalars + [each for each in options if each not in scalars]:
        if option in scalars and option and option[:2] == ["is_integer", None] and option[2]:
            texts.append(_integers(None, widths, plural))
        elif option not in scalars and same in option:
            those = "of that" if len(scalars) == 1 else "of those"
            texts.append(_qualified([part for part in option[1:] if part != same], plural, those))
        else:
            texts.append(_noun(option, plural) or _UNKNOWN)
    return listed(list(dict.fromkeys(texts)), "or")


def _qualified(parts: Sequence[Tree], plural: bool, *given: str) -> str:
    """A noun, and what is asked of its parts."""
    nouns: list[Tree] = []
    contents, features, exceptions = list(given), [], []
    for part in parts:
        match part:
            case ["of", ["element" | "element_or_self", _] | ["parameter", _, ["text", "elementType"]], inner] | [
                "all",
                inner,
            ]:
                contents += [f"of {text}"] if (text := _noun(inner, True)) else []
            case ["called", *_] | ["or", ["called", *_], *_] if _is_about_elements(part):
                contents.append(f"of {_noun(_of_element(part), True)}")
            case ["of", ["held_type", _], inner]:
                contents += [f"that is {text}"] if (text := _noun(inner)) else []
            case ["of", ["type_of", _], ["is_type", text]]:
                contents.append(f"of type {text}")
            case ["of", ["type_of", _], ["of" | "and" as head, *inner]]:
                contents.append(_qualified(inner if head == "and" else [[head, *inner]], plural).removeprefix("one "))
            case ["of", ["shape" | "elements" as whole, _], ["all", inner]]:
                features.append(f"each {'size' if whole == 'shape' else 'item'} {_noun(inner)}")
            case ["of", ["element_count" | "size", _], inner]:
                features.append(f"{_noun(inner)} element{'s' * (inner != ['among', 1])}")
            case ["of", step, inner]:
                features += [f"{_part(step)} {text}"] if (text := _noun(inner)) else []
            case ["has", quality] if quality in _QUALITIES:
                ranked = any(each and each[:2] == ["of", ["rank", ["self"]]] for each in parts)
                features += [] if quality == "rank" and ranked else [_QUALITIES[quality]]
            case ["not", inner] if inner[0] != "compare":
                exceptions += [text] if (text := _noun(inner, plural)) else []
            case _ if _noun(part):
                nouns.append(part)
    general = [each for kind in _GENERAL for each in nouns if each == ["is", kind]]
    heads = [each for each in nouns if each[0] == "called"] or [each for each in nouns if each not in general]
    head = " and ".join(_noun(each, plural) for each in heads or general[-1:])
    words = [f"({head})" if " or " in head and len(head) > 24 and contents else head, *contents]
    words += [f"with {listed(features, 'and')}"] if features else []
    words += [f"other than {listed(exceptions, 'or')}"] if exceptions else []
    return " ".join(words) if head or len(words) == 1 else "one" + " ".join(words)


def _is_about_elements(tree: Tree) -> bool:
    match tree:
        case ["called", _, inner]:
            return _is_about_elements(inner)
        case ["or" | "and", *parts]:
            return any(map(_is_about_elements, parts))
    return bool(tree) and tree is not True and tree[:2] == ["of", ["element", ["self"]]]


def _of_element(tree: Tree) -> Tree:
    """What a predicate about elements says of one of them."""
    match tree:
        case ["or", *parts]:
            return ["or", *map(_of_element, parts)]
        case ["of", ["element", _], inner]:
            return inner
    return tree


def _part(step: Tree) -> str:
    match step:
        case ["parameter", _, ["text", name], *_]:
            return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()
        case ["at", _, position]:
            return "last entry" if position == -1 else f"entry {_term(position)}"
        case [str(name), *_]:
            return _PARTS.get(name, name.replace("_", " "))
    return "part"


def _clause(tree: Tree) -> str:
    match tree:
        case ["and", ["==", [aspect, _], _], *rest] if all(_compares(each, aspect) for each in tree[1:]) and rest:
            subjects = dict.fromkeys(_term(side[1]) for each in tree[1:] for side in each[1:])
            return f"{listed(list(subjects), 'and')} have the same {_part([aspect])}"
        case ["==", [aspect, left], [_, right]] if _compares(tree, aspect) and aspect not in ("named", "present"):
            return f"{_term(left)} and {_term(right)} have the same {_part([aspect])}"
        case ["and" | "or" as word, *parts]:
            return listed([text for part in parts if (text := _clause(part))], word)
        case ["of", ["count", _], _] | None:
            return ""
        case ["of", subject, ["of", step, inner]]:
            return _clause(["of", [step[0], subject, *step[2:]], inner])
        case ["of", subject, inner]:
            return f"{_term(subject)} is {text}" if (text := _noun(inner)) else ""
        case ["==", ["present", left], ["present", right]]:
            return f"'{left}' and '{right}' are given together"
        case ["present", name]:
            return f"'{name}' is given"
        case ["not", ["present", name]]:
            return f"'{name}' is left out"
        case ["not", inner]:
            return f"it is not so that {text}" if (text := _clause(inner)) else ""
        case [operator, left, right] if operator in _COMPARISONS:
            return f"{_term(left)} {'equals ' if operator == '==' else 'is ' + _COMPARISONS[operator]}{_term(right)}"
    return ""


def _compares(tree: Tree, aspect: str) -> bool:
    """Whether it says that one aspect of two things is equal."""
    match tree:
        case ["==", [left, list()], [right, list()]]:
            return bool(left == right == aspect)
    return False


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
        case ["size", ["named", name]]:
            return f"the number of values in '{name}'"
        case ["size", subject]:
            return f"the length of {_term(subject)}"
        case ["at", ["shape", subject], int(position)] if position >= 0:
            return f"size {position} of {_term(subject)}"
        case [_, list() as subject, *_]:
            return f"the {_part(tree)} of {_term(subject)}"
    return "it"
