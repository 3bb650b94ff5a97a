"""What a dialect's author is told about their `.td` files."""

import shutil
import subprocess

import pytest

from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.hover import hover
from mlird.sema.analysis import MlirAnalysis
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Severity
from support.projects import INCLUDE, codes, dialect, learnt, needs_llvm, notices, op, own_ops, using, write

pytestmark = needs_llvm
MLIR_TBLGEN = shutil.which("mlir-tblgen-22")

OP = """def Op{n} : Op<D, "op{n}"> {{
  let arguments = (ins AnyType:$input, Optional<I32>:$mask, I64Attr:$count, OptionalAttr<AnyAttr>:$tag);
  let results = (outs AnyType:$output);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = [{{
    {text}
  }}];
}}"""
TYPE = """def Type{n} : TypeDef<D, "T{n}"> {{
  let mnemonic = "t{n}";
  let parameters = (ins "int":$rows, "int":$columns);
  let assemblyFormat =
    "{text}";
}}"""
SOUND = "$input (`if` $mask^)? $count $body attr-dict `:` type($input) `->` type($output)"
# What is replaced in the sound format, by what; the text that is marked; a part of the message.
OP_MISTAKES = [
    ("$input (", "$inptu (", "$inptu", "'$inptu' is not declared; did you mean '$input'?"),
    ("type($output)", "type($zzz)", "$zzz", "there are $input, $mask, $count, $tag, $output, $body"),
    ("attr-dict", "atr-dict", "atr-dict", "did you mean 'attr-dict'?"),
    ("attr-dict", "", "$input (", "lacks 'attr-dict'"),
    ("attr-dict", "attr-dict attr-dict-with-keyword", "attr-dict-with", "attr-dict twice"),
    ("$input (", "(", "(`if`", "lacks the operand '$input'"),
    ("$body", "", "$input (", "lacks the region '$body'"),
    ("$count", "$count $input", "$input $body", "reads $input twice"),
    ("$count", "$count operands", "operands", "reads $input twice"),
    ("type($output)", "type($output) type(results)", "results", "type of $output twice"),
    ("type($output)", "$output", "$output", "write 'type($output)'"),
    (" `->` type($output)", "", "$input (", "add 'type($output)'"),
    ("type($input)", "type($count)", "$count)", "'$count' is neither"),
    ("`:`", ":", ": type", "write `:`"),
    ("`->`", "to", "to type", "backticks"),
    ("`->`", "`=>`", "`=>`", "one keyword or one sign"),
    ("`->`", "`->", "`->", "backtick"),
    ("$mask^", "$mask", "(`if`", "needs an anchor"),
    ("`if` $mask^", "`if`^ $mask", "`if`", "literal can't be an anchor"),
    ("$mask^)? $count", "$mask^ $tag^)? $count", "^)?", "only one anchor"),
    ("$count", "$count^", "^ $body", "anchor of an optional group"),
    ("$count", "(`by` $count^)?", "$count", "can't anchor"),
    ("$input (`if` $mask^", "(`if` $mask^ $input", "$input)?", "can't stand in"),
    ("`:`", "$tag `:`", "`:`", "its own type"),
    ("type($output)", "type($output", "", "ends too early"),
]
MISTAKES = [(OP, SOUND.replace(old, new, 1), marked, said) for old, new, marked, said in OP_MISTAKES] + [
    (TYPE, "`<` $rows `,` $colums `>`", "$colums", "did you mean '$columns'?"),
    (TYPE, "`<` $rows `>`", "`<`", "lacks the parameter '$columns'"),
    (TYPE, "`<` $rows struct(params) `>`", "params", "reads $rows twice"),
]
SOUND_FORMATS = [
    (OP, SOUND),
    (OP, "operands $body attr-dict `:` functional-type(operands, results)"),
    (OP, "custom<X>($input, type($input)) custom<Y>(ref($input), $mask, type($output)) regions attr-dict"),
    (OP, "$input oilist(`if` $mask | `tag` $tag) `\\n` $body attr-dict qualified(type($input)) `...` type($output)"),
    (TYPE, "`<` struct($rows, $columns) `>`"),
]


def defining(cases):
    definitions = (case[0].format(n=n, text=case[1]) for n, case in enumerate(cases))
    return dialect("a", 'include "mlir/IR/AttrTypeBase.td"', *definitions)


def analysed(workspace, text):
    analysis = MlirAnalysis(Buffer(text), workspace.registry_for(None))
    analysis.refresh()
    return analysis


def test_each_mistake_in_a_format_is_reported_at_its_place(root):
    found = notices(learnt(write(root, {"A.td": defining(MISTAKES + SOUND_FORMATS)})))
    found.sort(key=lambda notice: notice.line)
    for notice, (_, text, marked, said) in zip(found, MISTAKES, strict=True):
        assert text in notice.source_line and notice.source_line[notice.column :].startswith(marked), notice
        assert said in notice.message and notice.severity is Severity.ERROR, notice


@pytest.mark.skipif(not MLIR_TBLGEN, reason="needs mlir-tblgen-22")
def test_mlir_tblgen_refuses_just_those_formats():
    def is_refused(case):
        command = [MLIR_TBLGEN, "-gen-op-defs" if case[0] is OP else "-gen-typedef-defs", f"-I{INCLUDE}"]
        return subprocess.run(command, input=defining([case]).encode(), capture_output=True).returncode != 0

    assert [case[1] for case in MISTAKES + SOUND_FORMATS if is_refused(case)] == [case[1] for case in MISTAKES]


def test_a_wrong_format_sets_off_no_error_in_the_ir(root):
    workspace = learnt(write(root, {"A.td": dialect("a", op("a").replace("$x attr-dict", "attr-dict"), op("b"))}))
    assert "the syntax of 'a.a' is not checked" in notices(workspace)[0].message
    assert (codes(workspace, using("a.a")), codes(workspace, using("a.b", "f32"))) == ([], ["type-mismatch"])


def test_a_format_from_a_class_is_reported_at_the_def(root):
    base = 'class Base<string name> : Op<D, name> { let assemblyFormat = "$x attr-dict"; }'
    [notice] = notices(learnt(write(root, {"A.td": dialect("a", base, 'def A : Base<"a">;', op("b"))})))
    assert (notice.line, notice.column) == (3, 0)


def test_a_directive_of_a_later_version_is_no_mistake(root):
    assert notices(learnt(write(root, {"A.td": dialect("a", op("a").replace("$x attr", "future($x) attr"))}))) == []


INCOMPLETE = ['include "other/Base.td"', "def Either : AnyTypeOf<[I32, Other_Token]>;", op("takes", "Either"), op("b")]


def test_a_missing_include_is_one_warning_that_tells_what_to_do(root):
    workspace = learnt(write(root, {"A.td": dialect("a", *INCOMPLETE)}))
    [notice] = notices(workspace)
    assert (notice.severity, notice.line) == (Severity.WARNING, 2)
    assert "'includes' in mlird.toml" in notice.message and "that need 'Other_Token' are left out" in notice.message
    text = using("a.takes")
    said = hover(analysed(workspace, text), text.index("takes")).markdown
    assert "Only a part of the `a` dialect could be imported" in said


@pytest.mark.parametrize(
    ("mistake", "marked", "said"),
    [
        (op("c", "I322"), "I322", "did you mean 'I32'?"),
        (op("c").replace("let arguments", "let argumets"), "", "argumets"),
        (op("c").removesuffix("}"), "", ""),
    ],
)
def test_a_missing_include_hides_no_later_mistake(root, mistake, marked, said):
    workspace = learnt(write(root, {"A.td": dialect("a", *INCOMPLETE)}))
    learnt(write(root, {"A.td": dialect("a", *INCOMPLETE, mistake)}), workspace)
    include, own = notices(workspace)
    assert (include.line, own.severity) == (2, Severity.ERROR) and own.line >= 6
    assert own.source_line[own.column :].startswith(marked) and said in own.message
    assert own_ops(workspace) == ["a.b"]


def test_go_to_definition_follows_a_broken_file(root):
    workspace = learnt(write(root, {"A.td": dialect("a", op("a"))}))
    learnt(write(root, {"A.td": dialect("a", "def X : Gone;", "", op("a"))}), workspace)
    text = using("a.a")
    [found] = definition(analysed(workspace, text), text.index("a.a"))
    assert found.line == 4
