find_package(pugixml REQUIRED)

bitexact_part(report USES bitexact::run pugixml::pugixml)
