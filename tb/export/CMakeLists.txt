bitexact_part(export USES bitexact::network_run bitexact::run)

# The fixed parts of the bench are compiled into the program, which writes them out as one file.
set(texts "")
foreach(part preamble file run input output)
  file(READ bench/${part}.sv text)
  string(APPEND texts "\n${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bench/${part}.sv)
endforeach()
string(SUBSTRING "${texts}" 1 -1 bench_parts)
file(CONFIGURE OUTPUT bench_parts.inc CONTENT "R\"verilog(@bench_parts@)verilog\"\n" @ONLY)
target_include_directories(bitexact_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
