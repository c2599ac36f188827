include(cmake/kernels.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(REMOVE_ITEM sources ${kernel_sources})

add_library(mere_objects OBJECT ${sources})
target_link_libraries(mere_objects PRIVATE mere_private)
target_compile_definitions(mere_objects PRIVATE MERE_VERSION="${PROJECT_VERSION}")
include(cmake/embed.cmake)
set(objects $<TARGET_OBJECTS:mere_objects> ${kernel_objects})

add_library(mere SHARED ${objects})
add_library(mere_static STATIC ${objects})
target_link_libraries(mere PRIVATE ${MERE_LIBRARIES})
target_link_libraries(mere_static INTERFACE ${MERE_LIBRARIES})
# Before 1.0 the structs may grow with each minor version.
set_target_properties(mere PROPERTIES VERSION ${PROJECT_VERSION}
                                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(library mere mere_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME mere LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
