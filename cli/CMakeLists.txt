find_library(MERE_CSV csv REQUIRED)
find_path(MERE_CSV_INCLUDE csv.h REQUIRED)
pkg_check_modules(MERE_SOUND REQUIRED sndfile soxr)

# All but main() is a library, so that tests, benchmarks and fuzzers can call its parts.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(mere_command_parts STATIC ${sources})
target_include_directories(mere_command_parts PUBLIC .)
target_include_directories(mere_command_parts SYSTEM PUBLIC ${MERE_CSV_INCLUDE}
                                                            ${MERE_PACKAGES_INCLUDE_DIRS}
                                                            ${MERE_SOUND_INCLUDE_DIRS})
target_link_libraries(mere_command_parts PUBLIC mere_static ${MERE_CSV} ${MERE_SOUND_LINK_LIBRARIES}
                                                OpenMP::OpenMP_C)

add_executable(mere_command main.c)
target_link_libraries(mere_command PRIVATE mere_command_parts)
set_target_properties(mere_command PROPERTIES OUTPUT_NAME mere
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS mere_command)
