bitexact_part(support USES bitexact::golden fmt::fmt PRIVATE PkgConfig::TOML nlohmann_json::nlohmann_json PkgConfig::XXHASH)
