cmake_minimum_required(VERSION 3.21)
project(mere VERSION 0.1.0 DESCRIPTION "Reservoir computing in C" LANGUAGES C)

option(MERE_DEVELOP "Build the tests and benchmarks too, with warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_DEFAULT_SOURCE _XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes $<$<BOOL:${MERE_DEVELOP}>:-Werror>)

# `omp simd` is a hint, which clang reports wherever it does not take it
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # keeps the OpenBLAS that was chosen

include(GNUInstallDirs)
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
