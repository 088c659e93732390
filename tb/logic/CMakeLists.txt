find_path(CADICAL_INCLUDE ccadical.h REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)

bitexact_part(logic USES bitexact::support PRIVATE ${CADICAL_LIBRARY})
target_include_directories(bitexact_logic SYSTEM PRIVATE ${CADICAL_INCLUDE})
