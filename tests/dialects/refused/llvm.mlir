func.func @f(%p: vector<2x!llvm.ptr>, %m: vector<4xi1>) {
  llvm.intr.masked.gather %p, %m {alignment = 4 : i32} : (vector<2x!llvm.ptr>, vector<4xi1>) -> vector<4xf32> // error: a pointer for each lane
  return
}

// -----

llvm.func @f(%a: i32) {
  "llvm.switch"(%a)[^x, ^x] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi64>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: case values of type i32
^x:
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  llvm.indirectbr %p : !llvm.ptr, [^x] // error: ^x
^x(%a: i32):
  llvm.return
}

// -----

llvm.func common @f() { // error: 'common' linkage
  llvm.return
}

// -----

func.func @f(%p: !llvm.ptr, %a: i32) {
  llvm.call %p(%a) vararg(!llvm.func<void (i32)>) : !llvm.ptr, (i32) -> () // error: to end with '...'
  return
}

// -----

llvm.func extern_weak @g()
llvm.func @f() {
  %p = llvm.dso_local_equivalent @g : !llvm.ptr // error: 'extern_weak' linkage
  llvm.return
}

// -----

llvm.func @r() {
  llvm.return
}
llvm.mlir.ifunc external @i : !llvm.func<void ()>, !llvm.ptr @r // error: its resolver to return a pointer

// -----

llvm.func @r(%p: !llvm.ptr) -> !llvm.ptr {
  llvm.return %p : !llvm.ptr
}
llvm.mlir.ifunc appending @i : !llvm.func<void ()>, !llvm.ptr @r // error: 'appending' linkage

// -----

llvm.comdat @c {
  llvm.func @f() // error: holds only 'llvm.comdat_selector'
}
