import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ide.markdown import authored
from mlird.ide.mlir import manual
from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.hover import hover
from mlird.ide.results import FileLocation
from mlird.ir.definitions import Documentation, OpDef
from mlird.ods import documentation
from support.mlir import at_cursor


def shown(source):
    found = hover(*at_cursor(source))
    return found and found.markdown


@pytest.fixture
def include_folder(tmp_path, monkeypatch):
    """An empty folder as the only place with MLIR's .td files."""
    monkeypatch.setattr(documentation, "mlir_include_folders", lambda: (tmp_path,))
    documentation._installed.cache_clear()
    yield tmp_path
    documentation._installed.cache_clear()


def test_value_shows_its_type_without_aliases_and_its_defining_line():
    text = shown("""
        !t = tensor<4xf32>
        %sum = tensor.empty() : !t
        acme.sink %s$0um
    """)
    assert text.startswith("```mlir\n%sum : tensor<4xf32>\n```")
    assert "line 2" in text and "%sum = tensor.empty() : !t" in text


def test_definition_of_several_results_shows_each():
    assert "%r#0 : i1\n%r#1 : f32\n" in shown('%$0r:2 = "a.b"() : () -> (i1, f32)')
    assert "```mlir\n%r#1 : f32\n```" in shown('%r:2 = "a.b"() : () -> (i1, f32)\na.use %r#$01')


def test_guess_is_shown_as_one_until_a_known_op_uses_the_value():
    assert "%x : i32  // a guess" in shown("%$0x = acme.make : i32")
    assert "guess" not in shown("%$0x = acme.make : i32\n%y = arith.addi %x, %x : i32")
    assert "%x : i64\n" in shown("%$0x = acme.make : i32\n%y = arith.addi %x, %x : i64")


def test_long_constant_is_shortened():
    text = shown(f'%w = arith.constant dense<"0x{"00" * 40_000}"> : tensor<40000xi8>\na.use %$0w')
    assert len(text) < 500 and text.count("tensor<40000xi8>") == 2


def test_op_shows_parts_types_traits_and_generic_form():
    text = shown("func.func @f(%a: i32) {\n  %b = arith.ad$0di %a, %a : i32\n  return\n}")
    assert text.startswith("```mlir\narith.addi(lhs, rhs) {overflowFlags?} -> result\n```")
    assert "*operand* `lhs` = `%a : i32` — " in text and "`Pure`" in text
    assert '%b = "arith.addi"(%a, %a)' in text


def test_op_marks_empty_groups_and_dynamic_sizes():
    text = shown("%t, %i = a.b\n%s = tensor.extract$0_slice %t[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>")
    assert "`sizes` (none here)" in text and "`static_offsets` = `array<i64: ?>`" in text


def test_op_names_an_enum_by_its_keyword_and_unnamed_results_plainly():
    assert "*attribute* `predicate` = `slt`" in shown("%a = a.b\n%c = arith.cm$0pi slt, %a, %a : i32")
    assert " -> results...\n" in shown("func.ca$0ll @f() : () -> ()")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("arith.cmpi s$0lt, %a, %a : i32", "predicate = slt"),
        ('llvm.icmp "u$0gt" %a, %a : i32', "predicate = ugt"),
        ("arith.addi %a, %a over$0flow<nsw, nuw> : i32", "overflowFlags = nsw, nuw"),
        ("arith.addi %a, %a overflow<n$0sw> : i32", "overflowFlags = nsw"),
        ("memref.alloc() {align$0ment = 64} : memref<f32>", "alignment = 64 : i64"),
        ('"arith.constant"() <{val$0ue = 1 : i8}> : () -> i8', "value = 1 : i8"),
        ("memref.alloc() {alignment = 64, a.b = {align$0ment = 1}} : memref<f32>", None),
        ("arith.cmpi slt, %a, %a : i32 // s$0lt", None),
    ],
)
def test_attribute_of_an_op(line, expected):
    text = shown(f"%a = a.b\n%r = {line}")
    assert (text and text.split("\n")[1]) == expected


@pytest.mark.parametrize("head", ["func.func private", "llvm.func"])
def test_argument_of_a_function_without_a_body(head):
    text = shown(f"!t = f32\n{head} @f(%a: i32, %$0b: !t)")
    assert text == "```mlir\n%b : f32\n```\n\nArgument 1 of `@f`, which has no body"


@pytest.mark.parametrize(
    ("op", "target"),
    [
        ("builtin.module", "Builtin/#builtinmodule-moduleop"),
        ("tosa.clamp", "TOSA/#tosaclamp-mlirtosaclampop"),
        ("llvm.intr.vector.reduce.xor", "LLVM/#llvmintrvectorreducexor-llvmvector_reduce_xor"),
    ],
)
def test_link(op, target):
    assert manual.description(bundled_registry().op(op)).endswith(f"/docs/Dialects/{target})")


def test_op_without_installed_files_has_our_summary_and_a_link(include_folder):
    source = "%c = arith.con$0stant 1 : i32"
    assert "Gives the value of its attribute." in shown(source)
    assert "(https://mlir.llvm.org/docs/Dialects/ArithOps/#arithconstant-arithconstantop)" in shown(source)
    assert definition(*at_cursor(source)) == []


def test_op_with_installed_files_shows_their_text_and_goes_there(include_folder):
    declared = bundled_registry().op("arith.constant")
    path = include_folder / declared.source
    path.parent.mkdir(parents=True)
    path.write_text(
        f'def Other : Op<"x"> {{ let summary = "not this"; }}\n\n'
        f'def {declared.record} : Op<"constant", [Trait<"}};">]> {{\n'
        '  let summary = "a fixed "\n    "value";\n  let description = [{\n    One {brace}.\n\n    Two.\n  }];\n}\n'
        'def Later : Op<"y"> { let description = [{ nor this }]; }\n'
    )
    source = "%c = arith.con$0stant 1 : i32"
    assert "\n\nA fixed value\n\n" in shown(source) and "\n\nOne {brace}.\n\nTwo.\n\n" in shown(source)
    assert definition(*at_cursor(source)) == [FileLocation(str(path), 2)]


def test_project_op_brings_its_own_documentation():
    declared = OpDef("arith.addi", documentation=Documentation("ours", "\n    Text.\n  "), bundled=False)
    assert (manual.summary(declared), manual.description(declared)) == ("Ours", "Text.")


def test_documentation_keeps_markdown_but_nothing_active():
    source = "## Use\n`a<b>` <img> ![x](https://a.b) [y](command:z)\n```\n<i>\n```"
    assert authored(source) == "**Use**\n`a<b>` \\<img> \\![x](https://a.b) [y\\](command:z)\n```\n<i>\n```"


@pytest.mark.parametrize("name", ["summaries", "usages"])
def test_data_files_name_only_real_ops(name):
    data = manual._data(name)
    dialects = data.keys() - {"pages", "namespaces", "types"}
    ops = data if name == "usages" else [f"{dialect}.{op}" for dialect in dialects for op in data[dialect]]
    assert [op for op in ops if bundled_registry().op(op) is None] == []


def test_block_shows_arguments_and_predecessors():
    text = shown("""
        func.func @f(%a: i32) {
          cf.br ^lo$0op(%a : i32)
        ^loop(%i: i32):
          cf.br ^loop(%i : i32)
        }
    """)
    assert text == "```mlir\n^loop(%i: i32):\n```\n\nPredecessors: the entry block (line 2), `^loop` (line 4)"


def test_symbol_shows_signature_and_comment_as_text():
    text = shown("""
        // CHECK-LABEL: @f
        // Is *not* bold.
        func.func private @f(i32) -> f32
        acme.use @$0f
    """)
    assert text == "```mlir\nfunc.func private @f(i32) -> f32\n```\n\nIs \\*not\\* bold.\n\nDefined on line 3"


def test_alias_is_expanded():
    assert "tuple<i32, i32>" in shown("!a = i32\n!b = tuple<!a, !a>\nacme.use : !$0b")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("ten$0sor<32x32xf32>", "Rank 2, 1,024 elements, 4 KiB"),
        ("memref<?x$04xi8>", "Rank 2, 1 dynamic size"),
        ("tuple<f32, u$0i8>", "Unsigned integer of 8 bits"),
        ("!llvm.p$0tr<1>", "!llvm.ptr<1>"),
        ("!toy.str$0uct<tensor<f64>>", "A Toy struct"),
        ("!acme.th$0ing<3>", "no definition for this type"),
    ],
)
def test_types(written, expected):
    assert expected in shown(f"%x = acme.make : {written}")


@pytest.mark.parametrize("source", ["// i$032", 'acme.say "i$032"', "acme.use %missi$0ng", "$0"])
def test_nothing_to_say(source):
    assert shown(source) is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("%c = arith.constant de$0nse<1> : tensor<2xi8>", "fills the whole shape"),
        ("#m = $0affine_map<(d0) -> (d0)>", "A function from dimensions"),
        ("!m = memref<4xf32, stri$0ded<[2]>>", "A memref layout"),
        ("a.b {sizes = arr$0ay<i64: 1>}", "A flat list"),
        ("a.b l$0oc(unknown)", "came from"),
        ("a.b // de$0nse<1>", None),
        ('a.b "de$0nse<1>"', None),
        ("a.b {de$0nse = 1}", None),
        ("a.b : !a.struct<(arr$0ay<4 x i8>)>", None),
    ],
)
def test_keyword_of_a_builtin_attribute(source, expected):
    assert expected in shown(source) if expected else shown(source) is None


def test_an_op_shows_whole_elements_of_a_list_and_marks_absent_attributes():
    matmul = shown("linalg.ma$0tmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)")
    maps = ", ".join(f"affine_map<(d0, d1, d2) -> ({each})>" for each in ("d0, d2", "d2, d1", "d0, d1"))
    assert f"`indexing_maps` = `[{maps}]`" in matmul and "`cast` (absent" in matmul
    names = ", ".join(f'"{"x" * 40}{number}"' for number in range(9))
    assert f'{"x" * 40}3", … 5 more]`' in shown(f"func.fu$0nc private @f() attributes {{arg_attrs = [{names}]}}")
    assert "*absent attributes* `alignment`, " in shown("%v = llvm.lo$0ad %p : !llvm.ptr -> i32")


@pytest.mark.parametrize("name", ["weights.0", '"a b"'])
def test_a_resource_has_a_hover_and_a_definition(name):
    use = f"%c = arith.constant dense_resource<{name[0]}$0{name[1:]}> : tensor<2xf32>\n"
    data = f'{{-#\n dialect_resources: {{ builtin: {{ other: "0x04000000",\n {name}: "0x04000000{"00" * 8}" }} }}\n#-}}'
    assert "Rank 1, 2 elements, 8 bytes\n\nIts data, 8 bytes, is on line 4." in shown(use + data)
    analysis, offset = at_cursor(use + data)
    (found,) = definition(analysis, offset)
    assert (analysis.buffer.line_of(found.start), analysis.buffer.slice(found.start, found.end)) == (3, name)
    assert "Its data is not in this file." in shown(use)
    assert definition(*at_cursor(use)) == []
