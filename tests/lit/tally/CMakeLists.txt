# A small out-of-tree dialect, which ../test_real_build.py builds against an installed MLIR.
cmake_minimum_required(VERSION 3.20)
project(tally C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR})

add_mlir_dialect(Tally tally)
add_executable(tally-opt tally-opt.cpp)
add_dependencies(tally-opt MLIRTallyIncGen)
target_link_libraries(tally-opt PRIVATE MLIR LLVM)
# Not in `bin`, so that only the suite's configuration can find it.
set_target_properties(tally-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

configure_lit_site_cfg(${PROJECT_SOURCE_DIR}/test/lit.site.cfg.py.in ${PROJECT_BINARY_DIR}/test/lit.site.cfg.py
                       MAIN_CONFIG ${PROJECT_SOURCE_DIR}/test/lit.cfg.py)
add_lit_testsuite(check-tally "Testing tally" ${PROJECT_BINARY_DIR}/test DEPENDS tally-opt)
