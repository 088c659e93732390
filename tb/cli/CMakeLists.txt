find_package(CLI11 REQUIRED)

bitexact_part(cli USES bitexact::draft bitexact::export bitexact::formal bitexact::regress bitexact::report
              PRIVATE CLI11::CLI11)
target_compile_definitions(bitexact_cli PRIVATE BITEXACT_VERSION="${PROJECT_VERSION}")

add_executable(bitexact main.cpp)
add_executable(bitexact::bitexact ALIAS bitexact)
target_link_libraries(bitexact PRIVATE bitexact::cli)
set_target_properties(bitexact PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET bitexact POST_BUILD COMMAND bitexact --man > bitexact.1 WORKING_DIRECTORY ${PROJECT_BINARY_DIR})

# The program finds these in share/bitexact, as it does when it is installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/bitexact)
foreach(folder rtl scripts tb/dut/model)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/bitexact/${name} SYMBOLIC)
endforeach()
