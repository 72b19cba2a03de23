planted_layer(core SOURCES
  buffer.cpp
  dense.cpp
  distributions.cpp
  eigenvector.cpp
  monitor.cpp
  normal.cpp
  parallel.cpp
  progress.cpp
  random.cpp
  rows.cpp)
target_link_libraries(planted_core PUBLIC fmt::fmt hwy::hwy PRIVATE Eigen3::Eigen TBB::tbb
                                   PkgConfig::planted_blas PkgConfig::planted_lapack)
target_include_directories(planted_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${SPECTRA_INCLUDE_DIR})
