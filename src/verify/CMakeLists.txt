planted_layer(verify ON poly SOURCES
  cluster_checker.cpp
  cluster_verdict.cpp
  loss_checker.cpp
  mixing.cpp
  overlap_checker.cpp
  profiles.cpp
  rounding_error.cpp
  sos_checker.cpp)
target_link_libraries(planted_verify PUBLIC Eigen3::Eigen)
