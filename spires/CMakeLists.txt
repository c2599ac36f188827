# The interface of Spires over mere.h. Its header has a folder of its own, so that installing mere
# does not hide an installed Spires.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/mere-spires)

add_library(mere_spires SHARED ${sources})
add_library(mere_spires_static STATIC ${sources})
target_link_libraries(mere_spires PRIVATE mere m)
target_link_libraries(mere_spires_static PRIVATE mere_static m)
set_target_properties(mere_spires PROPERTIES VERSION ${PROJECT_VERSION} EXPORT_NAME spires
                                             SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN)
set_target_properties(mere_spires_static PROPERTIES EXPORT_NAME spires_static)
foreach(library mere_spires mere_spires_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME mere-spires
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${header_folder}>)
endforeach()

install(TARGETS mere_spires mere_spires_static EXPORT mere)
install(FILES include/spires.h DESTINATION ${header_folder})
mere_install_pc(mere-spires.pc.in)

function(spires_program name source)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/${source})
  target_link_libraries(${name} PRIVATE mere_spires_static m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

spires_program(example_spires_coarse_grain examples/spires/coarse_grain.c)
if(MERE_DEVELOP)
  spires_program(bench_spires bench/spires/cases.c)
  spires_program(bench_spires_coarse bench/spires/coarse.c)
  target_link_libraries(bench_spires_coarse PRIVATE mere_static)
endif()
