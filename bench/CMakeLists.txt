add_executable(kmeans_relaxation EXCLUDE_FROM_ALL kmeans_relaxation.cpp)
target_include_directories(kmeans_relaxation PRIVATE
  $<TARGET_PROPERTY:planted_sdp,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(kmeans_relaxation PRIVATE planted::planted Eigen3::Eigen fmt::fmt)
