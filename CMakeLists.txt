cmake_minimum_required(VERSION 3.22)
project(planted VERSION 0.6.0 LANGUAGES CXX
        DESCRIPTION "Finds structure hidden in noisy high-dimensional data")

option(PLANTED_MPI "Build the MPI module, if MPI is found" ON)
option(PLANTED_PYTHON "Build and install the Python package, in place of the C++ one" OFF)
option(PLANTED_TESTS "Build the tests" OFF)
option(PLANTED_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno -fno-semantic-interposition
                    $<$<BOOL:${PLANTED_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
planted_find_package(libcli11-dev CLI11)
planted_find_package(libeigen3-dev Eigen3 NO_MODULE)
planted_find_package(nlohmann-json3-dev nlohmann_json)
planted_find_module(libmatio-dev matlab matio hdf5)
planted_find_module(libzip-dev zip libzip)
planted_find_header(libfast-float-dev FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h)
planted_find_header(librandom123-dev RANDOM123_INCLUDE_DIR Random123/threefry.h)
# Not as a package, whose target nanobind would take for its own newer one.
planted_find_header(robin-map-dev ROBIN_MAP_INCLUDE_DIR tsl/robin_map.h)
planted_find_header(libspectra-dev SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h)
planted_find_header(libxxhash-dev XXHASH_INCLUDE_DIR xxhash.h)
if(PLANTED_PYTHON)
  planted_find_package(python3-dev Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
planted_require_found()

include(GNUInstallDirs)
include(cmake/layers.cmake)

# Where programs find the modules that they load. Only the old kind of run path holds under a
# sanitizer, whose own library then calls dlopen.
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/planted)
add_link_options(LINKER:--disable-new-dtags)

add_library(planted)
add_library(planted::planted ALIAS planted)
target_compile_features(planted PUBLIC cxx_std_20)
target_include_directories(planted PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(planted PRIVATE fmt::fmt hwy::hwy TBB::tbb PkgConfig::planted_gmp
                                      PkgConfig::planted_blas PkgConfig::planted_lapack
                                      PkgConfig::planted_nlopt planted::csdp PkgConfig::planted_icu
                                      planted::csv ZLIB::ZLIB ${CMAKE_DL_LIBS})

add_subdirectory(src/core)
add_subdirectory(src/tensor)
add_subdirectory(src/poly)
add_subdirectory(src/sdp)
add_subdirectory(src/verify)
add_subdirectory(src/sos)
add_subdirectory(src/spike)
add_subdirectory(src/baseline)
add_subdirectory(src/limits)
add_subdirectory(src/recover)
add_subdirectory(src/pca)
add_subdirectory(src/coordinate)
add_subdirectory(src/detect)
add_subdirectory(src/cluster)
add_subdirectory(src/io)
add_subdirectory(src/sweep)
add_subdirectory(cli)
if(PLANTED_PYTHON)
  add_subdirectory(python)
else()
  include(cmake/install.cmake)
endif()

if(PLANTED_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/fuzz)
  add_subdirectory(bench)
endif()
