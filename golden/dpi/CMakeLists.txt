# Shared, because that is how simulators load DPI code (-sv_lib).
add_library(bitexact_dpi SHARED dpi.cpp)
add_library(bitexact::dpi ALIAS bitexact_dpi)
target_compile_options(bitexact_dpi PRIVATE ${BITEXACT_WARNINGS} $<$<CONFIG:>:-O1>)
target_link_libraries(bitexact_dpi PRIVATE bitexact::golden)

if(BITEXACT_TESTS)
  add_test(NAME "the DPI package converts in a SystemVerilog bench"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dpi_test.sh $<TARGET_FILE:bitexact_dpi>)
endif()
