find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MERE_PACKAGES REQUIRED lapacke jansson libxxhash)

# OpenBLAS's OpenMP build shares mere's threads. Its other builds work, but two pools of spinning
# threads slow each other down, so it is taken first where the system keeps several.
find_library(MERE_OPENBLAS NAMES openblaso openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(MERE_CBLAS_INCLUDE cblas.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)

set(MERE_LIBRARIES ${MERE_OPENBLAS} ${MERE_PACKAGES_LINK_LIBRARIES} ${OpenMP_C_LIBRARIES} m)

add_library(mere_private INTERFACE)
target_include_directories(mere_private INTERFACE include src)
target_include_directories(mere_private SYSTEM INTERFACE ${MERE_CBLAS_INCLUDE}
                                                         ${MERE_PACKAGES_INCLUDE_DIRS})
target_link_libraries(mere_private INTERFACE OpenMP::OpenMP_C)

# Only fitting an svr readout needs LIBSVM.
option(MERE_LIBSVM "Fit support-vector readouts with LIBSVM, if it is found" ON)
find_library(MERE_LIBSVM_LIBRARY svm)
find_path(MERE_LIBSVM_INCLUDE svm.h PATH_SUFFIXES libsvm)
if(MERE_LIBSVM AND MERE_LIBSVM_LIBRARY AND MERE_LIBSVM_INCLUDE)
  list(PREPEND MERE_LIBRARIES ${MERE_LIBSVM_LIBRARY})
  set_source_files_properties(src/readout/svr.c PROPERTIES COMPILE_DEFINITIONS MERE_HAVE_LIBSVM
                                                         INCLUDE_DIRECTORIES ${MERE_LIBSVM_INCLUDE})
else()
  message(STATUS "Without LIBSVM: svr readouts will run and export, but cannot be fitted")
endif()
