import pytest

from mlird.ide.mlir.completion import completion
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.ide.mlir.signature_help import signature_help
from mlird.ide.results import TextEdit
from support.mlir import analyse, at_cursor, errors
from support.mlir_features import applied


def in_function(body):
    head = "func.func private @g(i32, f32) -> i1\nfunc.func @f(%i: i32, %x: f32, %m: memref<4xf32>, %n: index) -> f32 {"
    return f"{head}\n  {body}\n  return %x : f32\n}}\n"


def offered(source):
    items = completion(*at_cursor(source)).items
    firsts = {}
    for item in sorted(items, key=lambda item: item.rank):
        firsts.setdefault(item.label, item)
    return firsts


def test_op_has_signature_documentation_and_snippet():
    item = offered(in_function("%y = arith.ad$0"))["arith.addi"]
    assert item.detail == "arith.addi(lhs, rhs) {overflowFlags?} -> result" and item.documentation
    assert item.snippet == "arith.addi %${1:lhs}, %${2:rhs} : ${3:type}"


@pytest.mark.parametrize(
    ("name", "snippet"),
    [
        ("memref.load", "memref.load %${1:memref}[%${2:indices}] : ${3:type}"),
        ("gpu.block_id", "gpu.block_id ${1|x,y,z|}"),
        ("gpu.dealloc", "gpu.dealloc %${1:memref} : ${2:type}"),
        ("scf.if", "scf.if %${1:condition} {\n\t$0\n}"),
        ("func.call", "func.call @${1:callee}(%${2:operands}) : (${3:types}) -> (${4})"),
        ("arith.cmpi", "arith.cmpi ${1|eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge|}, %${2:lhs}, %${3:rhs} : ${4:type}"),
    ],
)
def test_snippets(name, snippet):
    assert offered(in_function(f"{name}$0"))[name].snippet == snippet


def test_mid_word_replaces_the_word_and_adds_no_snippet():
    analysis, offset = at_cursor(in_function("%y = arith.ad$0di %i, %i : i32"))
    found = completion(analysis, offset)
    assert analysis.buffer.slice(found.start, found.end) == "arith.addi"
    assert {item.snippet for item in found.items} == {None}


def test_before_a_dot_come_dialects_bare_ops_and_ops_nearby():
    assert {"scf", "return", "acme.tick", "memref.dim"} <= offered(in_function("acme.tick\n  me$0")).keys()


def test_after_a_result_name_ops_without_results_come_last():
    labels = list(offered(in_function("memref.dealloc %m : memref<4xf32>\n  %y = memref.$0")))
    assert labels.index("memref.view") < labels.index("memref.dealloc")


def test_values_dominate_and_are_in_scope():
    assert set(
        offered("""
        %outside = a.b
        func.func @f(%c: i1) {
          %early:2 = a.b
          oops (
          scf.if %c {
            %inner = a.b
          }
          cf.cond_br %c, ^left, ^right
        ^left:
          %sibling = a.b
          cf.br ^right
        ^right:
          %own = a.c %$0
          %late = a.b
          return
        }
    """)
    ) == {"%c", "%early#0", "%early#1"}


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("%y = arith.addf %$0, %x : f32", "%x"),
        ("%y = arith.addi %n, %$0", "%n"),
        ("%y = memref.load %$0", "%m"),
        ("%y = memref.load %m[%$0] : memref<4xf32>", "%n"),
        ("%y = call @g(%i, %$0", "%x"),
        ("return %$0", "%x"),
        ("%y = arith.addf $0", "%x"),
        ("%y = call @g(%i, $0", "%x"),
        ("scf.for %k = %n to $0", "%n"),
        ("%y = memref.load %m[%n] : $0", "memref<4xf32>"),
    ],
)
def test_what_fits_comes_first(line, first):
    assert next(iter(offered(in_function(line)))) == first


def test_far_value_in_a_long_block_is_found_by_its_letters():
    lines = "".join(f"%v{n} = a.b\n" for n in range(1000))
    assert list(offered(f"%needle = a.b\n{lines}a.c %nee$0")) == ["%needle"]
    assert next(iter(offered(f"{lines}a.c %$0"))) == "%v999"


@pytest.mark.parametrize(
    ("source", "present", "absent"),
    [
        (in_function("cf.br ^$0\n^later:"), "^later", "^f"),
        (in_function("call @$0"), "@g", "%i"),
        ("module @m { module @in {} }\na.b(@m::@$0)", "@in", "@m"),
        ("#a = 1\n!t = i1\na.b #$0\n#later = 2", "#a", "#later"),
        ("#a = 1\n!t = i1\na.b : !$0", "!t", "#a"),
        ("#a = 1\na.b loc(#$0)\n#l = loc(unknown)", "#l", "#a"),
        ("a.b : !llvm.$0", "!llvm.ptr", "i32"),
        (in_function("%y = arith.addi %i, %i : $0"), "i32", "arith.addi"),
        (in_function("%y = tensor.empty() : tensor<4x?xf$0>"), "f32", "arith.addi"),
        (in_function("%y = arith.cmpi s$0"), "slt", "i32"),
        (in_function("%y = arith.addi %i, %i $0 : i32"), "overflow", "nsw"),
        (in_function("%y = arith.addi %i, %i overflow<$0> : i32"), "nsw", "overflow"),
        ("a.b {x = #arith.fastmath<$0>}", "nnan", "i32"),
        (in_function("%y = memref.alloc() {$0} : memref<f32>"), "alignment", "arith"),
        (in_function("%y = memref.alloc() {al$0"), "alignment", "arith"),
        (in_function("scf.for %k = %n to %n step %n {$0}"), "scf", "i32"),
        (in_function('"arith.$0'), "arith.addi", "i32"),
        (in_function("%y = arith.negf %x : f32  %z = arith.ad$0"), "arith.addf", "i32"),
        (in_function("%y = call $0"), "@g", "%i"),
        (in_function("cf.br $0\n^later:"), "^later", "%i"),
        (in_function("scf.for %k = $0"), "%n", "true"),
        (in_function("%y = linalg.matmul $0"), "ins", "%m"),
        (in_function("%y = gpu.thread_id $0"), "x", "%x"),
        (in_function('%y = llvm.icmp "$0" %i, %i : i32'), "slt", "i32"),
        (in_function('linalg.generic {iterator_types = ["parallel", "re$0"]}'), "reduction", "ins"),
        ("#id = affine_map<(i) -> (i)>\nlinalg.generic {indexing_maps = [$0]}", "#id", "ins"),
    ],
)
def test_context(source, present, absent):
    items = offered(source)
    assert present in items and absent not in items


@pytest.mark.parametrize("line", ["// arith.$0", 'a.say "%$0"', "%y = arith.constant 1.$0"])
def test_nothing_in_comments_strings_and_numbers(line):
    assert offered(in_function(line)) == {}


@pytest.mark.parametrize(
    ("line", "label", "active"),
    [
        ("call @g(%i, $0", "@g(i32, f32) -> i1", "f32"),
        ("%r = call @f($0) : () -> f32", "@f(%i: i32, %x: f32, %m: memref<4xf32>, %n: index) -> f32", "%i: i32"),
        ("cf.br ^b($0\n^b(%k: i1):", "^b(%k: i1)", "%k: i1"),
        ("%y = call @g(%i, %x) : $0", "func.call @callee(%operands) : (types) -> result_type", "types"),
        ("llvm.call @h($0\n}\nllvm.func @h(%p: !llvm.ptr) -> i8\na.b {", "@h(%p: !llvm.ptr) -> i8", "%p: !llvm.ptr"),
        ("%y = arith.addi $0", "arith.addi %lhs, %rhs : type", "%lhs"),
        ("%y = arith.addi %i, $0", "arith.addi %lhs, %rhs : type", "%rhs"),
        ("memref.store %x, %m[%n, $0", "memref.store %value, %memref[%indices] : type", "%indices"),
        ("scf.for %k = %n to $0", "scf.for %i = %lowerBound to %upperBound step %step {…}", "%upperBound"),
        ('%y = "arith.subf"(%x, $0', "arith.subf(lhs, rhs) {fastmath?} -> result", "rhs"),
    ],
)
def test_signature_help(line, label, active):
    found = signature_help(*at_cursor(in_function(line)))
    parameter = found.parameters[found.active_parameter]
    assert (found.label, found.label[parameter.start : parameter.end]) == (label, active)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%y = arith.cmpi eq, %i, %i : i32", "%y«: i1» ="),
        ("%y = memref.load %m[%n] : memref<4xf32>", "%y«: f32» ="),
        ("%y:2 = arith.addui_extended %i, %i : i32, i1", None),
        ("%y = memref.alloc() : memref<4 x f32>", None),
        ("%y = arith.addi %i, %i : !word", None),
        ("%y = call @g(%i, %x) : (i32, f32) -> i1", None),
        ("%y = acme.guess %i", None),
    ],
)
def test_hints_only_for_types_that_are_not_written(line, expected):
    analysis = analyse("!word = i32\n" + in_function(line))
    hints = inlay_hints(analysis, 0, len(analysis.buffer))
    shown = applied(analysis.buffer.text, [TextEdit(each.offset, each.offset, f"«{each.label}»") for each in hints])
    assert expected in shown if expected else hints == []
    assert inlay_hints(analysis, 0, 20) == []


def test_no_signature_of_the_broken_op_above():
    assert signature_help(*at_cursor(in_function("%y = arith.addf %x %x : f32\n  ret$0"))) is None


def fixed(source, title):
    analysis, offset = at_cursor(source)
    fix = next(each for each in quick_fixes(analysis, offset, offset) if each.title == title)
    return applied(analysis.buffer.text, fix.edits)


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("%total = a.b\n  a.c %tot$0l", "Change to '%total'"),
        ("%total = a.b\n  a.c %totl\n  a.c %tot$0l", "Change all 2 uses to '%total'"),
        ("cf.br ^ex$0t\n^exit:", "Change to '^exit'"),
        ("%y = call @g$0g(%i, %x) : (i32, f32) -> i1", "Change to '@g'"),
        ("%y = arith.mull$0i %i, %i : i32", "Change to 'arith.muli'"),
        ("%y = arith.ad$0d %i, %i : i32", "Change to 'arith.addi'"),
        ("%y = ad$0di %i, %i : i32", "Change to 'arith.addi'"),
        ("// RUN: opt %s\n  a.c %noth$0ing", "Insert an expected-error comment"),
        ("// RUN: opt %s\n  a.c %noth$0ing", "Insert an expected-error comment for any message"),
    ],
)
def test_fix_removes_the_error(line, title):
    assert errors(fixed(in_function(line), title)) == []


def test_only_a_test_file_is_offered_to_expect_an_error():
    analysis, offset = at_cursor(in_function("a.c %noth$0ing"))
    assert quick_fixes(analysis, offset, offset) == []


def test_expected_error_keeps_indentation_and_line_ends():
    text = fixed("// RUN: opt\r\na.r {\r\n\ta.c %$0q\r\n}", "Insert an expected-error comment for any message")
    assert text == "// RUN: opt\r\na.r {\r\n\t// expected-error @below {{}}\r\n\ta.c %q\r\n}"


@pytest.mark.parametrize(
    ("line", "active"),
    [
        ('linalg.generic {iterator_types = ["a", $0', '"parallel"'),
        ('linalg.generic {iterator_types = ["a"], indexing_maps = [$0', "maps"),
        ('linalg.generic {iterator_types = ["a"], indexing_maps = []} ins($0', "%inputs"),
        ("linalg.generic {indexing_maps = [], doc = $0", None),
        ("linalg.generic {indexing_maps = [], $0", None),
        ("linalg.generic #traits outs($0", "%outputs"),
        ("vector.contract {kind = #vector.kind<add>, indexing_maps = []} %x, $0", "%rhs"),
        ("vector.extract_strided_slice %x {sizes = [1], offsets = [$0", "offsets"),
        ("vector.extract_strided_slice %x {sizes = [1], offsets = [0]} : $0", "source_type"),
        ("memref.alloc() {alignment = $0", None),
        ('llvm.icmp "eq" %i, $0', "%rhs"),
        ("func.func @h() -> $0", "result_type"),
    ],
)
def test_signature_help_with_attributes_in_any_order_and_omitted_clauses(line, active):
    found = signature_help(*at_cursor(in_function(line)))
    marked = [found.label[each.start : each.end] for each in found.parameters]
    assert (None if found.active_parameter is None else marked[found.active_parameter]) == active


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("%y = arith.constant den$0", "dense"),
        ("%y = affine.apply $0", "#map"),
        ("%p = acme.new : !acme.ptr<f32>\n  %q = acme.new : !ac$0", "!acme.ptr"),
        ("acme.a #acme.layout<1>\n  acme.b #acme.$0", "#acme.layout"),
    ],
)
def test_leading_attributes_and_names_of_unknown_dialects(line, label):
    assert label in offered("#map = affine_map<() -> (0)>\n" + in_function(line))


@pytest.mark.parametrize(
    ("typo", "name"), [("@lib.sinn", "@lib.sin"), ('@"my fun"', '@"my func"'), ("@z_mian", "@z_main")]
)
def test_fix_finds_any_symbol_among_many(typo, name):
    others = "".join(f"func.func private @f{index}()\n" for index in range(200))
    source = f"{others}func.func private {name}()\n" + in_function(f"call $0{typo}() : () -> ()")
    assert f"call {name}()" in fixed(source, f"Change to '{name}'")
