# Export copies source files into the code that it writes. This makes generated/HEADER, which holds
# each file of a folder as an array of characters.
function(mere_embed folder header)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(content "")
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(APPEND content "static const char ${name}_source[] = {${bytes}0};\n")
  endforeach()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/${header} CONTENT "${content}")
endfunction()

mere_embed(src/export/routines routine_sources.h)
mere_embed(src/kernels/predictors predictor_sources.h)
target_include_directories(mere_objects SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
