find_package(pugixml REQUIRED)

bitexact_part(dut USES bitexact::design PRIVATE pugixml::pugixml nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
file(GLOB meaning CONFIGURE_DEPENDS meaning/*.cpp)
target_sources(bitexact_dut PRIVATE ${meaning})

if(BITEXACT_TESTS)
  add_test(NAME signed_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/signed_test.sh)
endif()
