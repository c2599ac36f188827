pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC MERE_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC mere_static mere_private PkgConfig::CMOCKA)

set(failing_allocator LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)

# tests/layers/delay_test.c becomes the target and the test layers_delay_test
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source ${tests})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(source MATCHES "^cli/")
    target_link_libraries(${name} PRIVATE mere_command_parts)
  elseif(source MATCHES "spires")
    target_link_libraries(${name} PRIVATE mere_spires_static)
  endif()
  if(source MATCHES "^allocation/")
    target_link_options(${name} PRIVATE ${failing_allocator})
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

foreach(library mere mere_static)
  add_executable(host_${library} programs/host.c)
  target_link_libraries(host_${library} PRIVATE ${library} OpenMP::OpenMP_C m)
  set_target_properties(host_${library} PROPERTIES INSTALL_RPATH ${PROJECT_BINARY_DIR})
endforeach()

add_subdirectory(fuzz)

add_executable(mere_failing ${PROJECT_SOURCE_DIR}/cli/main.c cli/failing_start.c)
target_link_libraries(mere_failing PRIVATE mere_command_parts test_support)
target_link_options(mere_failing PRIVATE ${failing_allocator})
