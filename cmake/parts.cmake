# How one folder becomes one library, with its tests beside it.

# g++ 12 gives false warnings of these two kinds on std::string and fmt.
set(BITEXACT_WARNINGS -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)

# With fewer collections of its garbage, g++ takes a tenth less time. The code is the same.
set(BITEXACT_COMPILER_HEAP $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=400000>)

# bitexact_part(NAME [HOT] [USES lib...] [PRIVATE lib...])
# Makes bitexact::NAME from the folder's sources, and hands its *_test.cpp files to the test program.
# Without a build type, a HOT part (one that runs once a cycle or more) gets -O3 and the others -O1, which compiles
# much faster. A part is compiled as one unit, which halves the time, so private names must differ in a folder.
# A part sees the headers only of the parts that it uses: each has a folder on the include path that links to it alone.
function(bitexact_part name)
  cmake_parse_arguments(PART "HOT" "" "USES;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")
  add_library(bitexact_${name} STATIC ${sources})
  add_library(bitexact::${name} ALIAS bitexact_${name})
  set_target_properties(bitexact_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)
  target_include_directories(bitexact_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)

  target_compile_features(bitexact_${name} PUBLIC cxx_std_20)
  target_compile_options(bitexact_${name} PRIVATE ${BITEXACT_WARNINGS} ${BITEXACT_COMPILER_HEAP}
                         $<$<CONFIG:>:$<IF:$<BOOL:${PART_HOT}>,-O3,-O1>>)
  target_link_libraries(bitexact_${name} PUBLIC ${PART_USES} PRIVATE ${PART_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY BITEXACT_TEST_SOURCES ${tests})
endfunction()
