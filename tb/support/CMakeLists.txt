bitexact_part(support USES bitexact::golden fmt::fmt PRIVATE tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json PkgConfig::XXHASH)
