planted_layer(sdp ON core SOURCES
  anderson.cpp cone.cpp csdp.cpp inequality_form.cpp kernels.cpp kmeans_relaxation.cpp
  least_squares.cpp moment_splitting.cpp packed.cpp program.cpp solver.cpp
  sparse_newton.cpp sparse_relaxation.cpp spectrum.cpp splitting.cpp)
target_link_libraries(planted_sdp PUBLIC Eigen3::Eigen PRIVATE planted::csdp)
