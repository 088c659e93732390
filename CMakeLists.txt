cmake_minimum_required(VERSION 3.22)
project(bitexact VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Checks integer MAC arrays and requantizers against a golden reference, bit for bit")

option(BITEXACT_PROGRAM "Build the bitexact program, not only the golden library" ${PROJECT_IS_TOP_LEVEL})
option(BITEXACT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(PkgConfig REQUIRED)
include(cmake/parts.cmake)
include(cmake/bitexact-add-test.cmake)

if(BITEXACT_TESTS)
  enable_testing()
endif()

add_subdirectory(golden)
if(BITEXACT_PROGRAM)
  add_subdirectory(tb)
  include(cmake/install.cmake)
endif()
