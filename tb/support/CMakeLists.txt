bitexact_part(support USES bitexact::golden fmt::fmt PRIVATE tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json PkgConfig::XXHASH)
set_source_files_properties(number_pool.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)
