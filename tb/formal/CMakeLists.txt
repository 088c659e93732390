bitexact_part(formal USES bitexact::explain PRIVATE nlohmann_json::nlohmann_json)
