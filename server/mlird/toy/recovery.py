"""Decides where text that does not parse ends, and saves the names in it."""

from __future__ import annotations

from itertools import count, pairwise

from mlird.toy import tree
from mlird.toy.lexer import CLOSERS, KEYWORDS, OPENERS, Tokens
from mlird.toy.tree import Node, Token, span

# After one of these a line break does not end the statement.
CONTINUERS = frozenset(",([{<+-*.=")
_CONTROL_WORDS = ("if", "else", "for", "while")
_MAX_BLOCK_LENGTH = 500
_MAX_SPLIT_LENGTH = 64


def starts_definition(tokens: Tokens, index: int) -> bool:
    """`def x = 1;` and `struct Pair p = ...;` are faulty statements, and must not end the function around them."""
    if tokens[index].type not in ("DEF", "STRUCT"):
        return False
    third = tokens[index + 2]
    declares = third.text in ("=", "<", ";") or (third.type == "NAME" and tokens[index + 3].text in ("=", ";"))
    return not (declares and tokens[index + 1].type == "NAME")


def _ends_definition(tokens: Tokens, index: int) -> bool:
    return tokens[index].type == "END" or starts_definition(tokens, index)


def closes_early(tokens: Tokens) -> bool:
    """Whether the `}` in front is one too many, because another one comes before the next definition."""
    depth = 0
    index = 1
    while depth >= 0 and not _ends_definition(tokens, index):
        depth += (tokens[index].text == "{") - (tokens[index].text == "}")
        index += 1
    return depth < 0


def statement_length(tokens: Tokens, fault: int) -> int:
    """How many tokens belong to a statement or member that stops parsing at the index `fault`."""
    depth = 0
    index = 0
    while True:
        token, following = tokens[index], tokens[index + 1]
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        index += 1
        if following.type == "END" or (following.text == "}" and _ends_definition(tokens, index + 1)):
            return index
        begins = following.type in ("VAR", "RETURN") or starts_definition(tokens, index)
        if token.text == ";" and (following.starts_line or begins or _starts_with_name(tokens, index)):
            return index
        complete = token.text not in CONTINUERS
        if begins and (following.starts_line or (complete and index == fault and token.type != "VAR")):
            return index
        if following.starts_line:
            if following.type == "NAME" and (complete or tokens[index + 1].type == "NAME"):
                return index
            closes_body = following.text == "}" and tokens[index + 1].text not in (";", ",", "}")
            if complete and depth == 0 and (closes_body or (index == fault and following.text in OPENERS)):
                return index


def control_flow_length(tokens: Tokens) -> int | None:
    """How many tokens an `if (...) {...}` or a loop has, as other languages write them."""
    if tokens[0].text not in _CONTROL_WORDS:
        return None
    braces = parentheses = 0
    for index in range(1, _MAX_BLOCK_LENGTH):
        # The last brace of a definition is the function's own.
        if _ends_definition(tokens, index) or _ends_definition(tokens, index + 1):
            break
        text = tokens[index].text
        braces += (text == "{") - (text == "}")
        parentheses += (text == "(") - (text == ")")
        if braces < 0 or (text == ";" and not braces and not parentheses):
            break
        if text == "}" and not braces and tokens[index + 1].text != "else":
            return index + 1
    return None


def nested_definition_length(tokens: Tokens) -> int | None:
    """How many tokens the definition in front has, if a later brace closes the function around it."""
    depth, length = 0, None
    for index in range(_MAX_BLOCK_LENGTH):
        if tokens[index].type == "END":
            break
        text = tokens[index].text
        depth += (text == "{") - (text == "}")
        if depth < 0:
            return length
        if text == "}" and not depth:
            length = length or index + 1
    return None


def _starts_with_name(tokens: Tokens, index: int) -> bool:
    """Whether a call or the declaration of a struct starts at `index`."""
    return tokens[index].type == "NAME" and (tokens[index + 1].type == "NAME" or tokens[index + 1].text == "(")


def header_length(tokens: Tokens) -> int:
    """How many tokens belong to the header of a definition that does not parse."""
    index = 0
    while True:
        token, following = tokens[index], tokens[index + 1]
        index += 1
        if following.type == "END":
            return index
        if token.text == "{" and (following.starts_line or not _brace_follows_on_line(tokens, index)):
            return index
        if following.starts_line:
            continues = following.text in ("{", "(", ")", ",") or (token.text in ",(" and following.type == "NAME")
            if not continues and not (index == 1 and tokens[2].text in ("(", "{")):
                return index


def _brace_follows_on_line(tokens: Tokens, index: int) -> bool:
    """Whether a `{` that could open the body comes before the line's first statement ends."""
    while tokens[index].text not in ("{", ";", "=", "}") and tokens[index].type != "END":
        index += 1
        if tokens[index].starts_line:
            return False
    return tokens[index].text == "{"


def header_rule(tokens: Tokens, index: int) -> str | None:
    """The kind of header that the line at `index` is, but for a missing or misspelled keyword."""
    parenthesized = False
    for position in count(index):
        token = tokens[position]
        if token.text == "{" and position > index and (parenthesized or tokens[position - 1].type == "NAME"):
            return "function_header" if parenthesized else "struct_header"
        if token.type == "END" or (position > index and (token.starts_line or token.text in (";", "=", "{"))):
            break
        parenthesized |= token.text == "("
    return None


def stray_length(tokens: Tokens) -> int:
    """How many tokens stand outside any definition."""
    index = 1
    while tokens[index].type not in ("DEF", "STRUCT", "END"):
        if tokens[index].starts_line and header_rule(tokens, index):
            break
        index += 1
    return index


def salvage(rule: str, tokens: list[Token]) -> Node:
    whole = span(tokens[0], tokens[-1])
    if rule == "struct_header":
        names = [token for token in tokens if token.type == "NAME"]
        return tree.StructHeader(*whole, names[-1] if names else None)
    if rule == "function_header":
        opening = next((index for index, token in enumerate(tokens) if token.text == "("), min(2, len(tokens)))
        names = [token for token in tokens[:opening] if token.type == "NAME"]
        return tree.FunctionHeader(*whole, names[-1] if names else None, _parameters(tokens[opening:]))
    declaration = _declaration(tokens)
    return tree.Damaged(*whole, declaration, _mentions(tokens[2:] if declaration else tokens))


def salvage_nested(tokens: list[Token]) -> Node:
    """Keeps only the calls: its variables are not those of the function around it."""
    calls = [each for each in _mentions(tokens[2:]) if isinstance(each, tree.Call)]
    return tree.NestedDefinition(*span(tokens[0], tokens[-1]), None, [*calls])


def _parameters(tokens: list[Token]) -> list[tree.Declaration]:
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "NAME":
            runs[-1].append(token)
        else:
            runs.append([])
    return [tree.Declaration(*span(run[0], run[-1]), run[-2] if run[1:] else None, run[-1]) for run in runs if run]


def _declaration(tokens: list[Token]) -> tree.Declaration | None:
    if len(tokens) < 2 or tokens[1].type != "NAME":
        return None
    first, name = tokens[:2]
    if first.type == "VAR":
        return tree.Declaration(*span(first, name), None, name)
    # Two names may also be a misspelled `return x`.
    if first.type == "NAME" and (first.piece.context is tree.Context.MEMBERS or any(t.text == "=" for t in tokens)):
        return tree.Declaration(*span(first, name), first, name)
    return None


def _mentions(tokens: list[Token]) -> list[Node]:
    """The variables, chains of members and callees among `tokens`."""
    found: list[Node] = []
    for index, token in enumerate(tokens):
        if token.type != "NAME":
            continue
        if index + 1 < len(tokens) and tokens[index + 1].text == "(":
            found.append(tree.Call(*span(token, token), token, []))
        elif index == 0 or tokens[index - 1].text != ".":
            found.append(token)
        elif found and index > 1 and found[-1].finish == tokens[index - 2].finish:
            found[-1] = tree.Binary(*span(found[-1], token), found[-1], tokens[index - 1], token)
    return found


def doubts(tokens: list[Token]) -> frozenset[str]:
    """The names that damaged text may have been meant to declare, had no blank been lost or added."""
    is_header = tokens[-1].text == "{"
    end = max((index for index, token in enumerate(tokens) if token.text == "=" and not is_header), default=len(tokens))
    words = [token.text for token in tokens[:end] if token.text[0].isalnum() or token.text == "_"]
    names = {*words, *(left + right for left, right in pairwise(words))}
    # The declared name is among the first few words, perhaps run together with a neighbour.
    for word in words[:3]:
        names.update(word.removeprefix(keyword) for keyword in KEYWORDS)
        if word not in KEYWORDS and len(word) <= _MAX_SPLIT_LENGTH:
            names.update(part for cut in range(1, len(word)) for part in (word[:cut], word[cut:]) if len(part) > 1)
    return frozenset(names)
