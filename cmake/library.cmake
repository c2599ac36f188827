file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.kernel.c)
list(REMOVE_ITEM sources ${kernel_sources})

add_library(mere_objects OBJECT ${sources})
target_link_libraries(mere_objects PRIVATE mere_private)
target_compile_definitions(mere_objects PRIVATE MERE_VERSION="${PROJECT_VERSION}")
set(objects $<TARGET_OBJECTS:mere_objects>)

# Each kernel source is built for every precision and instruction set, and chosen at run time.
# The baseline is SSE2 on x86-64 and NEON on AArch64.
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
endif()
# GCC interleaves the long chains of a vector tanh only when asked
set_source_files_properties(src/kernels/activation.kernel.c PROPERTIES COMPILE_OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fschedule-insns>;$<$<C_COMPILER_ID:GNU>:-fsched-pressure>")
foreach(isa ${instruction_sets})
  foreach(bits 64 32)
    set(name mere_kernels_${isa}_f${bits})
    add_library(${name} OBJECT ${kernel_sources})
    target_link_libraries(${name} PRIVATE mere_private)
    target_compile_definitions(${name} PRIVATE MERE_TARGET=${isa}_f${bits} MERE_BITS=${bits})
    target_compile_options(${name} PRIVATE ${${isa}_flags} -ffp-contract=fast -fno-math-errno)
    list(APPEND objects $<TARGET_OBJECTS:${name}>)
  endforeach()
endforeach()

add_library(mere SHARED ${objects})
add_library(mere_static STATIC ${objects})
target_link_libraries(mere PRIVATE ${MERE_LIBRARIES})
target_link_libraries(mere_static INTERFACE ${MERE_LIBRARIES})
set_target_properties(mere PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
foreach(library mere mere_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME mere LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
