find_package(pugixml REQUIRED)

bitexact_part(dut USES bitexact::design PRIVATE pugixml::pugixml nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
