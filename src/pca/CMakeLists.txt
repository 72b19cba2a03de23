planted_layer(pca ON spike SOURCES
  best_component.cpp
  branching.cpp
  covariance_matrix.cpp
  entry_caps.cpp
  given_covariance.cpp
  proof_tree.cpp
  reduced_matrix.cpp
  sample_table.cpp
  scan_kernels.cpp
  simulate_samples.cpp
  sparse_pca.cpp
  support_search.cpp)
target_link_libraries(planted_pca PRIVATE Eigen3::Eigen)
