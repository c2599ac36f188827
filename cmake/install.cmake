# Installs the libraries and headers, for pkg-config and for find_package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mere)
set_target_properties(mere_static PROPERTIES EXPORT_NAME static)
install(TARGETS mere mere_static EXPORT mere)
install(DIRECTORY include/ TYPE INCLUDE PATTERN internal EXCLUDE)
install(EXPORT mere NAMESPACE mere:: FILE mere-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(mere-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mere-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MERE_LIBRARIES REPLACE "^([^/])" "-l\\1" OUTPUT_VARIABLE pc_private)
list(JOIN pc_private " " pc_private)

# The prefix is filled in on installing, so that `cmake --install --prefix` works. It is absolute,
# since it becomes a program's search path, and pcfiledir is as relative as PKG_CONFIG_PATH.
function(mere_install_pc template)
  get_filename_component(name ${template} NAME_WLE)
  set(file ${PROJECT_BINARY_DIR}/${name})
  set(pc_prefix "\@prefix\@")
  configure_file(${template} ${file}.in @ONLY)
  install(CODE "get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
                string(REPLACE \" \" \"\\\\ \" prefix \"\${prefix}\")
                configure_file(\"${file}.in\" \"${file}\" @ONLY)")
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
mere_install_pc(cmake/mere.pc.in)
