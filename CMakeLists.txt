cmake_minimum_required(VERSION 3.21)
project(mere VERSION 0.2.0 DESCRIPTION "Reservoir computing in C" LANGUAGES C)

option(MERE_DEVELOP "Build the tests and benchmarks too, with warnings as errors" OFF)
option(MERE_EMULATE_AVX512 "For tests: build the AVX-512 kernels to run on AVX2" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # keeps the OpenBLAS that was chosen
# otherwise CMake pads a built file's search path with empty entries, which mean the current folder
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include(GNUInstallDirs)
include(cmake/language.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)
if(NOT SKBUILD)
  include(cmake/install.cmake)
  add_subdirectory(spires)
endif()

# Adds one program for each C file in a folder.
function(mere_programs folder prefix)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${prefix}_${name} ${source})
    target_link_libraries(${prefix}_${name} PRIVATE mere_static)
  endforeach()
endfunction()

add_subdirectory(cli)
if(Python_EXECUTABLE)
  add_subdirectory(python)
endif()
mere_programs(examples example)
if(MERE_DEVELOP)
  mere_programs(bench bench)
  enable_testing()
  add_subdirectory(tests)
endif()
