# What `cmake --install` and the Debian package hold. The program looks for ../share/bitexact from where it is.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bitexact)
set_target_properties(bitexact_golden PROPERTIES EXPORT_NAME golden)
set_target_properties(bitexact_dpi PROPERTIES EXPORT_NAME dpi)
add_dependencies(bitexact bitexact_dpi)  # So that `make build` leaves all that is installed.
# Libraries from conda or another prefix are still found after the installation.
set_target_properties(bitexact bitexact_dpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS bitexact bitexact_golden bitexact_dpi EXPORT bitexact-targets
        RUNTIME DESTINATION bin
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bitexact)
install(DIRECTORY golden DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bitexact
        FILES_MATCHING PATTERN *.hpp PATTERN dpi EXCLUDE)
install(EXPORT bitexact-targets NAMESPACE bitexact:: DESTINATION ${package_folder})
write_basic_package_version_file(bitexact-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/bitexact-config.cmake cmake/bitexact-add-test.cmake
              ${PROJECT_BINARY_DIR}/bitexact-config-version.cmake DESTINATION ${package_folder})

install(DIRECTORY rtl examples tb/dut/model DESTINATION share/bitexact USE_SOURCE_PERMISSIONS PATTERN out EXCLUDE)
install(DIRECTORY scripts/capture DESTINATION share/bitexact/scripts PATTERN __pycache__ EXCLUDE)
install(FILES scripts/yosys-requirements.txt DESTINATION share/bitexact/scripts)
install(FILES bitexact.core DESTINATION share/bitexact)
install(FILES golden/dpi/bitexact_pkg.sv DESTINATION share/bitexact/dpi)
# The manual lies as in the repository, so that its links to the examples hold.
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.json EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
file(RELATIVE_PATH examples_from_manual /${CMAKE_INSTALL_DOCDIR} /share/bitexact/examples)
file(CREATE_LINK ${examples_from_manual} ${PROJECT_BINARY_DIR}/examples SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES ${PROJECT_BINARY_DIR}/bitexact.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The bitexact developers")
  set(CPACK_PACKAGE_DESCRIPTION "Verilator compiles the RTL, and a harness drives it beside a wide-integer reference.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Designs are compiled when they are checked, so the compiler and zlib's headers are needed to run.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "verilator (>= 5.006), g++, zlib1g-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-venv, libgmp-dev, pkg-config")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gtkwave, ghdl")
  include(CPack)
endif()
