# What find_package(bitexact) reads: bitexact::golden, bitexact::dpi, bitexact::bitexact and bitexact_add_test().
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)

include(${CMAKE_CURRENT_LIST_DIR}/bitexact-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/bitexact-add-test.cmake)
