# Installs the libraries and headers, for pkg-config and for find_package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mere)
set_target_properties(mere_static PROPERTIES EXPORT_NAME static)
install(TARGETS mere mere_static EXPORT mere)
install(DIRECTORY include/ TYPE INCLUDE PATTERN internal EXCLUDE)
install(EXPORT mere NAMESPACE mere:: FILE mere-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(mere-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mere-config-version.cmake DESTINATION ${package_folder})

# The file finds its prefix from where it lies, so `cmake --install --prefix` works.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MERE_LIBRARIES REPLACE "^([^/])" "-l\\1" OUTPUT_VARIABLE pc_private)
list(JOIN pc_private " " pc_private)
configure_file(cmake/mere.pc.in mere.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mere.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
