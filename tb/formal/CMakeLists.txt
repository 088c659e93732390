find_path(CADICAL_INCLUDE ccadical.h REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)

bitexact_part(formal USES bitexact::explain PRIVATE ${CADICAL_LIBRARY} nlohmann_json::nlohmann_json)
target_include_directories(bitexact_formal SYSTEM PRIVATE ${CADICAL_INCLUDE})
