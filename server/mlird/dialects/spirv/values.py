"""Rules about the spirv ops that compute values: casts, arithmetic, composites, matrices and group operations."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import mismatch
from mlird.dialects.shared.shapes import bit_width
from mlird.dialects.shared.types import is_a
from mlird.dialects.spirv.memory import constant_operand
from mlird.dialects.spirv.syntax import EXTENDED_ARITHMETIC
from mlird.dialects.spirv.types import component, inner, length, member, member_at, part
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import IntegerType, Type, VectorType
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

_RESIZING = ("spirv.FConvert", "spirv.SConvert", "spirv.UConvert")
_CONVERSIONS = ("spirv.ConvertFToS", "spirv.ConvertFToU", "spirv.ConvertSToF", "spirv.ConvertUToF", *_RESIZING)
_DOTS = [f"spirv.{signs}Dot{suffix}" for signs in ("S", "U", "SU") for suffix in ("", "AccSat")]
_SHUFFLES = [f"spirv.GroupNonUniformShuffle{suffix}" for suffix in ("", "Up", "Down", "Xor")]
_EXTREMES = [kind + end for kind in "FSU" for end in ("Min", "Max")]
_BITWISE = [kind + name for kind in ("Bitwise", "Logical") for name in ("And", "Or", "Xor")]
_REDUCTIONS = [f"spirv.GroupNonUniform{name}" for name in ("FAdd", "FMul", "IAdd", "IMul", *_EXTREMES, *_BITWISE)]
_IN_WORKGROUP_OR_SUBGROUP = [
    *_SHUFFLES,
    *_REDUCTIONS,
    *(f"spirv.Group{name}" for name in ("Broadcast", "FAdd", "IAdd", *_EXTREMES)),
    *(f"spirv.GroupNonUniform{name}" for name in ("Ballot", "BallotFindLSB", "BallotFindMSB", "Broadcast", "Elect")),
    "spirv.GroupNonUniformRotateKHR",
    "spirv.KHR.GroupFMul",
    "spirv.KHR.GroupIMul",
]
_IN_SUBGROUP = [f"spirv.GroupNonUniform{name}" for name in ("All", "Any", "AllEqual", "BallotBitCount", "QuadSwap")]


def _count(subject: Type) -> int:
    """The elements of a vector; 1 for a scalar."""
    return (subject.element_count or 0) if isinstance(subject, VectorType) else 1


def _bits(subject: Type) -> int:
    return 64 if is_a(subject, "spirv.ptr") else _count(subject) * bit_width(component(subject))


def _expect_type(what: str, wanted: Type, found: Type) -> str | None:
    return f"expects {what} to have type {wanted}, but found {found}" if differ(wanted, found) else None


@hooks.rule(*_CONVERSIONS)
def conversion_changes_elements(form: Form) -> str | None:
    source, result = form.type("operand"), form.type("result")
    if is_a(source, "spirv.coopmatrix") != is_a(result, "spirv.coopmatrix"):
        return f"expects both or neither of {source} and {result} to be a cooperative matrix"
    if is_a(source, "spirv.coopmatrix") and part(source, "shape") != part(result, "shape"):
        return f"expects {source} and {result} to have the same shape"
    if form.name in _RESIZING and bit_width(component(source)) == bit_width(component(result)):
        return f"expects elements of different widths, but found {source} and {result}"
    return None


@hooks.rule("spirv.Bitcast")
def bitcast_keeps_bits(form: Form) -> str | None:
    source, result = form.type("operand"), form.type("result")
    if source is result:
        return f"expects two different types, but found {source} twice"
    if is_a(source, "spirv.ptr") != is_a(result, "spirv.ptr"):
        return f"expects both or neither of {source} and {result} to be a pointer"
    if _bits(source) != _bits(result):
        return f"expects types of one size, but {source} has {_bits(source)} bits and {result} has {_bits(result)}"
    return None


@hooks.rule("spirv.Select")
def condition_fits_result(form: Form) -> str | None:
    condition, result = form.type_as("condition", VectorType), form.type("result")
    if isinstance(result, VectorType) and _count(result) == _count(condition):
        return None
    return f"expects vectors of {_count(condition)} elements to go with {condition}, but found {result}"


@hooks.rule(*EXTENDED_ARITHMETIC)
def result_is_a_pair(form: Form) -> str | None:
    operand = form.type("operand1")
    problem = mismatch(part(form.type("result"), "members"), [operand, operand], "result member", "its operands")
    return problem or _expect_type("its second operand", operand, form.type("operand2"))


@hooks.rule("spirv.GL.Ldexp")
def exponents_match_values(form: Form) -> str | None:
    value, exponent = form.type("x"), form.type("exp")
    return (
        f"expects one exponent for each element of {value}, but found {exponent}"
        if _count(value) != _count(exponent)
        else None
    )


@hooks.rule("spirv.GL.FrexpStruct")
def result_holds_significand_and_exponent(form: Form) -> str | None:
    operand, result = form.type("operand"), form.type("result")
    if length(result) != 2:
        return f"expects a struct of a significand and an exponent, but found {result}"
    exponent = member(result, 1)
    scalar = component(exponent)
    if not isinstance(scalar, IntegerType) or scalar.width != 32 or _count(exponent) != _count(operand):
        return f"expects one 32-bit integer exponent for each element of {operand}, but found {exponent}"
    return _expect_type("the significand", operand, member(result, 0))


@hooks.rule(*_DOTS)
def factors_fit_format(form: Form) -> str | None:
    factor, result = form.type("vector1"), form.type("result")
    if isinstance(factor, VectorType) == ("format" in form.attributes):
        return f"expects {'no' if 'format' in form.attributes else 'a'} packed vector format for factors of {factor}"
    if isinstance(factor, IntegerType) and factor.width != 32:
        return f"expects packed factors of 32 bits, but found {factor}"
    if _bits(factor) > _bits(result):
        return f"expects a result of at least the {_bits(factor)} bits of {factor}, but found {result}"
    return None


@hooks.rule("spirv.CompositeExtract", "spirv.CompositeInsert")
def position_leads_to_member(form: Form) -> str | None:
    position = form.integers("indices")
    found = member_at(form.type("composite"), position) if position else "expects at least 1 index, but found 0"
    if isinstance(found, str):
        return found
    if form.name == "spirv.CompositeExtract":
        return _expect_type("its result", found, form.type("component"))
    problem = _expect_type("the inserted value", found, form.type("object"))
    return problem or _expect_type("its result", form.type("composite"), form.type("result"))


@hooks.rule("spirv.CompositeConstruct")
def constituents_fill_result(form: Form) -> str | None:
    parts, whole = form.types("constituents"), form.type("result")
    if is_a(whole, "spirv.coopmatrix"):
        return mismatch(parts, [component(whole)], "operand", str(whole))
    count = length(whole)
    if count == len(parts):
        return mismatch(parts, [member(whole, index) for index in range(len(parts))], "operand", str(whole))
    if not isinstance(whole, VectorType):
        return None if count is None else f"expects {counted(count, 'operand')} for {whole}, but found {len(parts)}"
    if stray := next((each for each in parts if differ(component(each), whole.element)), None):
        return f"expects operands made of {whole.element}, but found {stray}"
    found = sum(map(_count, parts))
    if count is None or found == count:
        return None
    return f"expects {counted(count, 'element')} in all for {whole}, but found {found}"


@hooks.rule("spirv.VectorShuffle")
def shuffle_selects_elements(form: Form) -> str | None:
    chosen, result = form.integers("components"), form.type("result")
    if len(chosen) != _count(result):
        return f"expects {counted(_count(result), 'index', 'indices')} for {result}, but found {len(chosen)}"
    total = _count(form.type("vector1")) + _count(form.type("vector2"))
    stray = next((each for each in chosen if each >= total and each != 0xFFFFFFFF), None)
    return None if stray is None else f"expects indices below {total}, or 0xffffffff, but found {stray}"


def _matrix(subject: Type) -> tuple[int, int, Type]:
    """The rows, the columns and the type of a scalar."""
    column = inner(subject, "column")
    return _count(column), part(subject, "length"), component(column)


@hooks.rule("spirv.Transpose")
def transpose_swaps_sizes(form: Form) -> str | None:
    return _check_matrix(form.type("result"), *_transposed(form.type("matrix")))


def _transposed(subject: Type) -> tuple[int, int, Type]:
    rows, columns, scalar = _matrix(subject)
    return columns, rows, scalar


def _check_matrix(result: Type, rows: int, columns: int, scalar: Type) -> str | None:
    found = _matrix(result)
    if found[:2] == (rows, columns) and not differ(found[2], scalar):
        return None
    return f"expects the result type !spirv.matrix<{columns} x vector<{rows}x{scalar}>>, but found {result}"


@hooks.rule("spirv.MatrixTimesMatrix")
def matrices_multiply(form: Form) -> str | None:
    rows, depth, left_scalar = _matrix(form.type("leftmatrix"))
    right_rows, columns, scalar = _matrix(form.type("rightmatrix"))
    if differ(left_scalar, scalar):
        return f"expects matrices of one element type, but found {left_scalar} and {scalar}"
    if depth != right_rows:
        return f"expects the right matrix to have {depth} rows, one for each column of the left, but found {right_rows}"
    return _check_matrix(form.type("result"), rows, columns, scalar)


@hooks.rule("spirv.MatrixTimesVector", "spirv.VectorTimesMatrix")
def vector_fits_matrix(form: Form) -> str | None:
    matrix = form.type("matrix")
    produced, consumed, scalar = _matrix(matrix) if form.name == "spirv.MatrixTimesVector" else _transposed(matrix)
    for group, count in (("vector", consumed), ("result", produced)):
        found = form.type(group)
        if _count(found) != count or differ(component(found), scalar):
            return f"expects its {group} to be vector<{count}x{scalar}> to go with {matrix}, but found {found}"
    return None


@hooks.rule("spirv.MatrixTimesScalar", "spirv.VectorTimesScalar")
def scalar_matches_elements(form: Form) -> str | None:
    whole = form.type("matrix" if form.name == "spirv.MatrixTimesScalar" else "vector")
    problem = _expect_type(
        "its scalar", _matrix(whole)[2] if is_a(whole, "spirv.matrix") else component(whole), form.type("scalar")
    )
    return problem or _expect_type("its result", whole, form.type("result"))


@hooks.rule("spirv.KHR.CooperativeMatrixMulAdd")
def cooperative_matrices_multiply(form: Form) -> str | None:
    matrices = [form.type(group) for group in "abc"]
    for matrix, use in zip(matrices, ("MatrixA", "MatrixB", "MatrixAcc"), strict=True):
        if part(matrix, "use") != use:
            return f"expects a matrix for use as '{use}', but found {matrix}"
        if part(matrix, "scope") != part(matrices[0], "scope"):
            return f"expects matrices of one scope, but found {matrices[0]} and {matrix}"
    shapes = (m, k), (depth, n), total = [part(each, "shape") for each in matrices]
    if k != depth or total != (m, n):
        return f"expects shapes MxK, KxN and MxN, but found {', '.join(f'{one}x{other}' for one, other in shapes)}"
    if "matrix_operands" in form.attributes and not all(isinstance(component(each), IntegerType) for each in matrices):
        return "expects matrices of integers to go with its flags"
    return None


@hooks.rule(*_IN_WORKGROUP_OR_SUBGROUP, *_IN_SUBGROUP)
def scope_is_a_group(form: Form) -> str | None:
    allowed = ["Subgroup"] if form.name in _IN_SUBGROUP else ["Workgroup", "Subgroup"]
    scope = form.keyword("execution_scope")
    return None if scope in allowed else f"expects the scope {' or '.join(map(repr, allowed))}, but found '{scope}'"


@hooks.rule(*_SHUFFLES)
def lane_is_unsigned(form: Form) -> str | None:
    lane = form.operand_types[1]
    return (
        f"expects a signless or unsigned lane, but found {lane}"
        if isinstance(lane, IntegerType) and lane.signedness == "s"
        else None
    )


@hooks.rule("spirv.GroupBroadcast")
def local_id_has_three_parts_at_most(form: Form) -> str | None:
    found = form.type("localid")
    return f"expects a local id of at most 3 elements, but found {found}" if _count(found) > 3 else None


@hooks.context_rule(*_REDUCTIONS, "spirv.GroupNonUniformRotateKHR")
def cluster_size_is_a_power_of_two(op: Op, context: Context) -> str | None:
    _, start, end = op.form.span("cluster_size")
    if start == end:
        clustered = op.form.keyword("group_operation") == "ClusteredReduce"
        return "expects a cluster_size for 'ClusteredReduce'" if clustered else None
    size = constant_operand(op, context, start)
    if size is None:
        return "expects its cluster_size to come from 'spirv.Constant'"
    if size < 0:
        raise Unknown
    return None if size.bit_count() == 1 else f"expects a power of 2 as its cluster_size, but found {size}"
