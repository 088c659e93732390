# One test program for the whole project. CTest runs it once for each *_test.cpp, by the tag that -# gives a file.
find_package(Catch2 REQUIRED)

get_property(sources GLOBAL PROPERTY BITEXACT_TEST_SOURCES)
file(GLOB here CONFIGURE_DEPENDS *_test.cpp)
list(APPEND sources ${here})

add_executable(bitexact_tests ${sources} main.cpp planted.cpp random_logic.cpp support.cpp)
target_link_libraries(bitexact_tests PRIVATE bitexact::cli Catch2::Catch2)
target_include_directories(bitexact_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(bitexact_tests PRIVATE ${BITEXACT_WARNINGS})
target_compile_definitions(bitexact_tests PRIVATE BITEXACT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  BITEXACT_PROGRAM="$<TARGET_FILE:bitexact>")
# A project that links a sanitized library needs the same flags.
set_property(SOURCE install_test.cpp PROPERTY COMPILE_DEFINITIONS BITEXACT_CXX_FLAGS="${CMAKE_CXX_FLAGS}")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(bitexact_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
add_dependencies(bitexact_tests bitexact check_page)

foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_test(NAME ${name} COMMAND bitexact_tests --filenames-as-tags --warn NoAssertions "[#${name}]")
endforeach()
