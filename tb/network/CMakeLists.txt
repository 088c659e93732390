pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

bitexact_part(network HOT USES bitexact::support PRIVATE PkgConfig::ZIP)
# g++ 12 gives false warnings on fmt at -O3.
target_compile_options(bitexact_network PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
