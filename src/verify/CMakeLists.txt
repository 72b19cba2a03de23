planted_layer(verify ON poly SOURCES
  overlap_checker.cpp
  rounding_error.cpp
  sos_checker.cpp)
target_link_libraries(planted_verify PUBLIC Eigen3::Eigen)
