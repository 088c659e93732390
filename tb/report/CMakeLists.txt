find_package(pugixml REQUIRED)

bitexact_part(report USES bitexact::explain bitexact::run pugixml::pugixml)
