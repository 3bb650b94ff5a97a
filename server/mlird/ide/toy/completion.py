"""Completes names, members and keywords. It goes by the tokens before the cursor, as the line seldom parses yet."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.results import CompletionItem, CompletionKind, Completions
from mlird.ide.toy import describe
from mlird.ide.toy.cursor import in_comment, symbol_at, tokens_before
from mlird.text.regex import regex
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import CLOSERS, OPENERS
from mlird.toy.model import BUILTINS, Function, Slot
from mlird.toy.recovery import CONTINUERS
from mlird.toy.tree import Context, FunctionHeader, Token

_WORD = regex(r"[A-Za-z0-9_]*")
_BEFORE_OPERAND = ("=", "+", "-", "*", "(", ",", "return")
_VARIABLES, _KEYWORDS, _FUNCTIONS, _STRUCTS = range(4)


def completion(analysis: ToyAnalysis, offset: int) -> Completions:
    buffer = analysis.buffer
    start = offset - _word_length(buffer.slice(buffer.line_start(offset), offset)[::-1])
    end = offset + _word_length(buffer.slice(offset, buffer.line_end(offset)))
    if in_comment(analysis, offset) or buffer.slice(start, min(start + 1, end)).isdigit():
        return Completions(start, end)
    has_arguments = buffer.slice(end, end + 1) == "("
    return Completions(start, end, list(_items(analysis, start, has_arguments)))


def _word_length(text: str) -> int:
    match = _WORD.match(text)
    return match.end() if match else 0


def _items(analysis: ToyAnalysis, offset: int, has_arguments: bool) -> Iterator[CompletionItem]:
    before = tokens_before(analysis, offset)
    last = before[-1] if before else None
    function = analysis.definition_at(last.start) if last else None
    if last is None or _ends_piece(analysis, last, offset):
        context = last.piece.after if last else Context.TOP
        if context is Context.TOP:
            yield _keyword("def", "def ${1:name}($2) {\n\t$0\n}")
            yield _keyword("struct", "struct ${1:Name} {\n\tvar ${2:member};$0\n}")
            return
        yield _keyword("var", "var ${1:name} = ${2:value};$0" if context is Context.BODY else "var ${1:name};")
        if isinstance(function, Function):
            yield _keyword("return")
            yield from _functions(analysis, function, BUILTINS, has_arguments)
        yield from _structs(analysis, offset)
    elif isinstance(last.piece.node, FunctionHeader):
        if last.text in "(,":
            yield from _structs(analysis, offset)
    elif isinstance(function, Function) and last.text == ".":
        yield from _members(analysis, before)
    elif isinstance(function, Function) and last.text in _BEFORE_OPERAND and not _in_literal_or_shape(before):
        yield from _variables(analysis, function, last.piece.start)
        yield from _functions(analysis, function, ("transpose",), has_arguments)


def _ends_piece(analysis: ToyAnalysis, last: Token, offset: int) -> bool:
    piece = last.piece
    if last.end < piece.end:
        return False
    if piece.fault is None or last.text == ";" or (last.text == "{" and piece.after is not piece.context):
        return True
    return last.text not in CONTINUERS and analysis.buffer.line_start(offset) >= last.end


def _in_literal_or_shape(before: list[Token]) -> bool:
    brackets = []
    for token in before:
        if token.text in OPENERS or token.text == "<":
            brackets.append(token.text)
        elif brackets and (token.text in CLOSERS or token.text == ">"):
            brackets.pop()
    return bool(brackets) and brackets[-1] != "("


def _keyword(word: str, snippet: str | None = None) -> CompletionItem:
    return CompletionItem(word, CompletionKind.KEYWORD, snippet=snippet, rank=_KEYWORDS)


def _variables(analysis: ToyAnalysis, function: Function, statement_start: int) -> Iterator[CompletionItem]:
    visible = {each.name.text: each for each in function.variables if each.name.end <= statement_start}
    for name, variable in reversed(visible.items()):
        detail = describe.variable_detail(analysis, function, variable)
        yield CompletionItem(name, CompletionKind.VARIABLE, detail, rank=_VARIABLES)


def _functions(
    analysis: ToyAnalysis, caller: Function, builtins: tuple[str, ...], has_arguments: bool
) -> Iterator[CompletionItem]:
    def item(name: str, parameters: list[str], detail: str, documentation: str) -> CompletionItem:
        holes = ", ".join(f"${{{number}:{parameter}}}" for number, parameter in enumerate(parameters, 1))
        snippet = None if has_arguments else f"{name}({holes})"
        return CompletionItem(name, CompletionKind.FUNCTION, detail, documentation, snippet, _FUNCTIONS)

    for name in builtins:
        builtin = describe.BUILTINS[name]
        yield item(name, [builtin.parameter], f"{name}({builtin.parameter})", builtin.documentation)
    for name, function in analysis.calls.by_name.items():
        if function.start < caller.start and name not in BUILTINS:
            parameters = [parameter.name.text for parameter in function.parameters]
            comment = describe.comment_above(analysis.buffer, function.header)
            yield item(name, parameters, describe.signature(function), comment)


def _structs(analysis: ToyAnalysis, offset: int) -> Iterator[CompletionItem]:
    for name, struct in analysis.structs.by_name.items():
        if struct.is_closed and struct.end <= offset:
            comment = describe.comment_above(analysis.buffer, struct.header)
            yield CompletionItem(name, CompletionKind.STRUCT, f"struct {name}", comment, rank=_STRUCTS)


def _members(analysis: ToyAnalysis, before: list[Token]) -> Iterator[CompletionItem]:
    left = next((token for token in reversed(before[:-1]) if token.text != ")"), None)
    found = symbol_at(analysis, left.start) if left and left.type == "NAME" else None
    if found and isinstance(found[1], Slot) and found[1].struct:
        for name, member in found[1].struct.members.items():
            comment = describe.comment_above(analysis.buffer, member.name.piece.node)
            yield CompletionItem(name, CompletionKind.FIELD, describe.declaration(member), comment)
