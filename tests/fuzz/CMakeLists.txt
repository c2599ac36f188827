# Under the fuzz preset these are libFuzzer programs. Elsewhere they are only compiled.
foreach(name description model_file npy sequences sound sums table)
  if(MERE_FUZZ)
    add_executable(fuzz_${name} ${name}.c small_machine.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=sysconf)
  else()
    add_library(fuzz_${name} OBJECT ${name}.c small_machine.c)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE mere_command_parts mere_private)
endforeach()

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE test_support)
