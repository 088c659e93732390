find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(support)
add_subdirectory(network)
add_subdirectory(design)
add_subdirectory(dut)
