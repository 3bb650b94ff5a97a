"""A type, an attribute or a dictionary that is spelled again is not read again, and still means what it would."""

from mlird.ide.mlir.references import references
from support.mlir import analyse, at_cursor, errors


def ops_of(source):
    return [op for tree in analyse(source).trees for op in tree.ops if op.name.startswith("a.")]


def test_a_repeated_spelling_gives_the_same_object():
    first, second = ops_of(
        '"a.b"() {x = [1], y = #a.c<#a.d<2>>} : () -> ()\n"a.c"() {x = [1], y = #a.c<#a.d<2>>} : () -> ()'
    )
    assert first.form.attributes["x"] is second.form.attributes["x"]
    assert first.form.attributes is not second.form.attributes


def test_spellings_that_start_alike_are_told_apart():
    values = ["#a.c<#a.d<2>, 1>", "#a.c<#a.d<2>, 2>", "#a.c<#a.d<2>, 1> : i8", "#a.c<#a.d<2>, 1>", "#a.c", "#a.c<3>"]
    ops = ops_of("".join(f'"a.b{n}"() {{x{n} = {each}}} : () -> ()\n' for n, each in enumerate(values)))
    assert [op.form.attributes[f"x{n}"].text for n, op in enumerate(ops)] == values


def test_an_alias_means_what_its_own_chunk_says():
    chunk = '#e = {0} : i8\n%t = "a.b{0}"() {{x = #e}} : () -> tensor<2xf32, #e>\n'
    ops = ops_of("// -----\n".join(map(chunk.format, (1, 2))))
    assert [(op.form.attributes["x"].text, op.form.result_types[0].text) for op in ops] == [
        (f"{n} : i8", f"tensor<2xf32, {n} : i8>") for n in (1, 2)
    ]


def test_names_in_a_repeated_spelling_are_found_at_each_place():
    source = '#$0e = 1\n"a.b"() {x = #e} : () -> ()\n"a.longer"() {x = #e} : () -> ()'
    analysis, offset = at_cursor(source)
    assert [analysis.buffer.slice(each.start, each.end) for each in references(analysis, offset)] == ["#e"] * 3


def test_a_fault_is_reported_at_each_place():
    assert len(errors('"a.b"() {x, x} : () -> ()\n"a.c"() {x, x} : () -> ()')) == 2


def test_a_symbol_is_defined_by_each_dictionary_that_names_it():
    ops = ops_of('"a.b"() {y = "}", sym_name = "s"} : () -> ()\n"a.c"() {y = "}", sym_name = "s"} : () -> ()')
    assert [op.form.symbol.value for op in ops] == ["s", "s"]
