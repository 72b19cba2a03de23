planted_layer(detect ON coordinate SOURCES
  best_polynomial.cpp
  detect.cpp
  hermite_kernel.cpp
  normal_cube.cpp
  prior_vectors.cpp
  traces.cpp)
