find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MERE_PACKAGES REQUIRED arpack lapacke jansson libxxhash)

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
