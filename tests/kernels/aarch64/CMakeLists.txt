# Builds the kernels and their tests for AArch64, to run under qemu-user. The rest of the library
# would need its dependencies for that processor too.
cmake_minimum_required(VERSION 3.21)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)
set(CMAKE_BUILD_TYPE Release)
project(mere_aarch64 LANGUAGES C)

get_filename_component(root ../../.. ABSOLUTE)
set(MERE_DEVELOP ON)
include(${root}/cmake/language.cmake)

add_library(mere_private INTERFACE)
target_include_directories(mere_private INTERFACE ${root}/include ${root}/src ${root}/tests .)
include(${root}/cmake/kernels.cmake)

file(GLOB sources CONFIGURE_DEPENDS ${root}/src/base/*.c ${root}/src/kernels/*.c)
list(REMOVE_ITEM sources ${kernel_sources})
add_library(parts STATIC ${sources} ${kernel_objects} ${root}/tests/support/check.c
                         ${root}/tests/support/kernels.c)
target_compile_definitions(parts PRIVATE MERE_VERSION="")
target_compile_options(parts PRIVATE -fopenmp)
target_link_libraries(parts PUBLIC mere_private m gomp -static)

enable_testing()
file(GLOB tests CONFIGURE_DEPENDS ../*_test.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE parts)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
