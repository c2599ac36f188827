# Makes the importable package BUILD/python/mere, and installs its built parts into a wheel.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
set(package ${CMAKE_CURRENT_BINARY_DIR}/mere)

# One build on the stable ABI serves every CPython from 3.11 on.
file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(mere_python_core MODULE ${sources})
target_link_libraries(mere_python_core PRIVATE mere_static Python::Module Python::NumPy)
target_compile_definitions(mere_python_core PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
# NumPy's headers keep functions in a table of void pointers
target_compile_options(mere_python_core PRIVATE -Wno-pedantic)
target_link_options(mere_python_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mere_python_core PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
                                                  LIBRARY_OUTPUT_DIRECTORY ${package})

# Links, so that an edit to the Python source needs no build.
file(GLOB modules CONFIGURE_DEPENDS mere/*.py mere/*.pyi mere/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

# A module built with sanitizers loads only after their runtime, so that build has no stubs.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  set(stubs ${package}/_types.pyi ${package}/datasets.pyi)
  add_custom_command(
    OUTPUT ${stubs}
    COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}
    DEPENDS mere_python_core write_stubs.py ${modules})
endif()
add_custom_target(mere_python ALL DEPENDS mere_python_core ${stubs})

if(SKBUILD)
  install(TARGETS mere_python_core DESTINATION mere COMPONENT python)
  install(FILES ${stubs} DESTINATION mere COMPONENT python)
  install(TARGETS mere_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
