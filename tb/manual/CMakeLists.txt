# check_page holds a page of the manual to the program. CTest runs it once for each page.
bitexact_part(manual USES bitexact::support)

add_executable(check_page main.cpp)
target_link_libraries(check_page PRIVATE bitexact::manual)
target_compile_definitions(check_page PRIVATE BITEXACT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(check_page PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(check_page bitexact)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/examples/*.md)
foreach(page ${pages})
  add_test(NAME ${page} COMMAND check_page ${page} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
add_custom_target(rewrite_manual COMMAND check_page --rewrite ${pages} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL)
