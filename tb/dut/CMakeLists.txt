find_package(pugixml REQUIRED)

bitexact_part(dut USES bitexact::design PRIVATE pugixml::pugixml nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
file(GLOB meaning CONFIGURE_DEPENDS meaning/*.cpp)
target_sources(bitexact_dut PRIVATE ${meaning})

if(BITEXACT_TESTS)
  add_test(NAME signed_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/signed_test.sh)
endif()

# The adapters are compiled into the program.
file(GLOB adapter_files CONFIGURE_DEPENDS ../adapters/*.sv)
set(adapters "")
foreach(file ${adapter_files})
  file(READ ${file} text)
  string(APPEND adapters "${text}\n")
endforeach()
file(CONFIGURE OUTPUT adapters.inc CONTENT "R\"verilog(@adapters@)verilog\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${adapter_files})
set_property(SOURCE port_nets.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
