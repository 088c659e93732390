pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

bitexact_part(network HOT USES bitexact::support PRIVATE PkgConfig::ZIP)
