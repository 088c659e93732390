pkg_check_modules(GMP REQUIRED IMPORTED_TARGET GLOBAL gmp)

bitexact_part(golden HOT USES PkgConfig::GMP)
set_target_properties(bitexact_golden PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_subdirectory(dpi)
