cmake_minimum_required(VERSION 3.22)
project(planted VERSION 0.5.0 LANGUAGES CXX
        DESCRIPTION "Finds structure hidden in noisy high-dimensional data")

option(PLANTED_MPI "Build the MPI module, if MPI is found" ON)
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
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(tsl-robin-map REQUIRED)
pkg_check_modules(planted_matlab REQUIRED QUIET IMPORTED_TARGET matio hdf5)
pkg_check_modules(planted_zip REQUIRED QUIET IMPORTED_TARGET libzip)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/threefry.h REQUIRED)
find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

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
                                      PkgConfig::planted_lapack PkgConfig::planted_nlopt planted::csdp
                                      PkgConfig::planted_icu planted::csv ZLIB::ZLIB ${CMAKE_DL_LIBS})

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
include(cmake/install.cmake)

if(PLANTED_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/fuzz)
  add_subdirectory(bench)
endif()
