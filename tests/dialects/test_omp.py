import pytest

from support.mlir import check_error, check_valid, type_of

DECLARATIONS = """
omp.private {type = private} @own : i32
omp.critical.declare @lock hint(uncontended, speculative)
omp.declare_reduction @sum : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%b : i32)
}
func.func private @copy(!llvm.ptr, !llvm.ptr)
"""
NEST = "omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) {\nomp.yield\n}"
END = "{\nomp.terminator\n}"


def in_function(body):
    parameters = "%p: !llvm.ptr, %q: !llvm.ptr, %i: i32, %l: i64, %n: index"
    return f"{DECLARATIONS}func.func @f({parameters}) {{\n{body}\nreturn\n}}"


def mapped(name, flags):
    return f"{name} = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses({flags}) capture(ByRef) -> !llvm.ptr\n"


def test_clauses():
    source = in_function(f"""
        omp.parallel allocate(%i : i32 -> %p : !llvm.ptr) proc_bind(close) private(@own %p -> %mine : !llvm.ptr)
            private_barrier reduction(mod: task, byref @sum %p -> %r, @sum %q -> %s : !llvm.ptr, !llvm.ptr) {END}
        omp.single copyprivate(%p -> @copy : !llvm.ptr) {END}
        omp.task depend(taskdependin -> %p : !llvm.ptr) in_reduction(@sum %q -> %r : !llvm.ptr) {END}
        omp.taskgroup task_reduction(@sum %q -> %r : !llvm.ptr) {END}
        omp.critical(@lock) {END}
        omp.atomic.write %p = %i hint(none) memory_order(release) : !llvm.ptr, i32
        {mapped("%m", "always, tofrom, private, exit_release_or_enter_alloc")}
        %whole = omp.map.info var_ptr(%q : !llvm.ptr, i32) map_clauses(none) capture(This)
            members(%m, %m : [0, 1], [2] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr
        omp.target map_entries(%m -> %a : !llvm.ptr) private(@own %p -> %b [map_idx=0], @own %q -> %c : !llvm.ptr,
            !llvm.ptr) {END}
        omp.target_data use_device_addr(%m -> %a : !llvm.ptr) use_device_ptr(%whole -> %b : !llvm.ptr) {END}
        %heap = omp.target_allocmem %i : i32, vector<2xi32>(%i : i32), %n, %n {{uniq_name = "a"}}
    """)
    check_valid(source)
    assert [type_of(source, name) for name in ("%mine", "%heap")] == ["!llvm.ptr", "i64"]


def test_loops():
    source = in_function(f"""
        omp.wsloop schedule(dynamic = %i : i32, monotonic, simd) order(reproducible:concurrent) {{
          omp.simd aligned(%p : !llvm.ptr -> 32 : i64) linear(%q = %i : !llvm.ptr) {{
            omp.loop_nest (%x, %y) : i32 = (%i, %i) to (%i, %i) inclusive step (%i, %i) collapse(2) tiles(4, 5) {{
              omp.yield
            }}
          }} {{omp.composite, linear_var_types = [i32]}}
        }} {{omp.composite}}
        omp.wsloop schedule(auto, simd) {{
          {NEST}
        }}
        omp.taskloop grainsize(strict, %i : i32) {{
          {NEST}
        }}
        %loop = omp.new_cli
        %grid = omp.new_cli
        %tile = omp.new_cli
        omp.canonical_loop(%loop) %j : i32 in range(%i) {END}
        omp.tile (%grid, %tile) <- (%loop) sizes(%i : i32)
        omp.unroll_heuristic(%tile)
    """)
    check_valid(source)
    assert [type_of(source, name) for name in ("%y", "%j")] == ["i32", "i32"]


@pytest.mark.parametrize(
    "body",
    [
        "omp.parallel proc_bind(primry) { // error: 'primary'\nomp.terminator\n}",
        "omp.parallel private(@lost %p -> %a : !llvm.ptr) { // error: '@lost'\nomp.terminator\n}",
        "omp.parallel reduction(@own %p -> %a : !llvm.ptr) { // error: is a 'omp.private'\nomp.terminator\n}",
        "omp.teams reduction(@sum %p -> %a, @sum %p -> %b : !llvm.ptr, !llvm.ptr) { // error: once\nomp.terminator\n}",
        "omp.teams num_teams(%i : i32 to %l : i64) { // error: one type\nomp.terminator\n}",
        "omp.critical(@lost) { // error: '@lost'\nomp.terminator\n}",
        "omp.single copyprivate(%p -> @lost : !llvm.ptr) { // error: '@lost'\nomp.terminator\n}",
        "omp.sections { // error: only 'omp.section'\nomp.barrier\nomp.terminator\n}",
        "omp.atomic.write %p = %i hint(contended, uncontended) : !llvm.ptr, i32 // error: found both",
        "omp.atomic.write %p = %i memory_order(acquire) : !llvm.ptr, i32 // error: 'acquire'",
        "omp.atomic.read %p = %q memory_order(acq_rel) : !llvm.ptr, !llvm.ptr, i32 // error: 'acq_rel'",
        "omp.target_data { // error: 'map_entries'\nomp.terminator\n}",
        "omp.target_enter_data map_entries(%p : !llvm.ptr) // error: 'omp.map.info'",
        mapped("%m", "from") + "omp.target_enter_data map_entries(%m : !llvm.ptr) // error: with 'from'",
        mapped("%m", "tofrom") + "omp.target_update map_entries(%m : !llvm.ptr) // error: either",
        NEST.replace("{", "{ // error: wraps a loop"),
        "%b = omp.map.bounds stride(%i : i32) // error: an 'extent'",
        "omp.parallel {\nomp.cancel cancellation_construct_type(sections) // error: 'omp.section'\nomp.terminator\n}",
        "omp.wsloop { // error: only one\nomp.barrier\n}",
        f"omp.wsloop {{ // error: can't have the attribute\n{NEST}\n}} {{omp.composite}}",
        f"omp.wsloop {{\nomp.simd {{ // error: expects the attribute\n{NEST}\n}}\n}} {{omp.composite}}",
        f"omp.simd simdlen(8) safelen(4) {{ // error: at most\n{NEST}\n}}",
        f"omp.taskloop grainsize(%i : i32) num_tasks(%i : i32) {{ // error: found both\n{NEST}\n}}",
        "omp.simd {\n" + NEST.replace("{", "collapse(2) { // error: can't collapse") + "\n}",
    ],
)
def test_mistakes(body):
    check_error(in_function(body))
