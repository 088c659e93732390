find_package(pugixml REQUIRED)

bitexact_part(report USES bitexact::network_run pugixml::pugixml)
