# Export copies the forecasting predictors' source into the code that it writes. This makes a header
# that holds each file as an array of characters.
file(GLOB predictor_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/predictors/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${predictor_files})
set(predictor_sources "")
foreach(file ${predictor_files})
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND predictor_sources "static const char ${name}_source[] = {${bytes}0};\n")
endforeach()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/predictor_sources.h CONTENT "${predictor_sources}")
target_include_directories(mere_objects SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
