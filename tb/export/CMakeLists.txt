bitexact_part(export USES bitexact::network_run bitexact::run)

# The fixed parts of the bench are compiled into the program.
file(READ bench_parts.sv bench_parts)
file(CONFIGURE OUTPUT bench_parts.inc CONTENT "R\"verilog(@bench_parts@)verilog\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bench_parts.sv)
target_include_directories(bitexact_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
