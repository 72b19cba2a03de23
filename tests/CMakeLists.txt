find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(planted_tests
  baseline/baseline_test.cpp
  baseline/definitions_test.cpp
  cli/cluster_test.cpp
  cli/mpi_test.cpp
  cli/recover_test.cpp
  cli/simulate_hypergraph_test.cpp
  cli/sos_test.cpp
  cli/sparse_pca_test.cpp
  cli/sweep_test.cpp
  cluster/cluster_test.cpp
  cluster/predict_test.cpp
  cluster/simulate_mixture_test.cpp
  cluster/sos_methods_test.cpp
  coordinate/coordinates_test.cpp
  core/parallel_test.cpp
  core/random_test.cpp
  detect/detect_test.cpp
  io/coordinate_files_test.cpp
  io/documents_test.cpp
  io/inputs_test.cpp
  io/names_test.cpp
  io/npy_test.cpp
  io/program_faults_test.cpp
  io/round_trip_test.cpp
  io/tables_test.cpp
  limits/limits_test.cpp
  pca/sparse_pca_test.cpp
  poly/text_test.cpp
  sdp/solver_test.cpp
  sos/known_values_test.cpp
  sos/modelling_test.cpp
  sos/random_problems_test.cpp
  spike/beam_test.cpp
  spike/brute_force_test.cpp
  spike/exact_search_test.cpp
  spike/recover_test.cpp
  spike/significance_test.cpp
  spike/simulate_test.cpp
  spike/structure_test.cpp
  support/arrays.cpp
  support/noise.cpp
  support/points.cpp
  support/priors.cpp
  support/problems.cpp
  support/scratch.cpp
  support/shell.cpp
  support/thread_team.cpp
  sweep/shared_search_test.cpp
  sweep/sweep_test.cpp
  tensor/noise_test.cpp
  tensor/table_test.cpp
  verify/checker_test.cpp
  verify/cluster_certificate_test.cpp
  verify/loss_test.cpp
  verify/overlap_test.cpp)
target_include_directories(planted_tests PRIVATE .)
# Linking a layer for its headers would also add its objects a second time.
target_include_directories(planted_tests PRIVATE
  $<TARGET_PROPERTY:planted_core,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_cluster,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_detect,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_sweep,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_pca,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_sdp,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_tensor,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:planted_spike,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(planted_tests PRIVATE planted::planted Eigen3::Eigen fmt::fmt GTest::gmock_main
                                            hwy::hwy nlohmann_json::nlohmann_json)
target_compile_definitions(planted_tests PRIVATE
  PLANTED_PROGRAM="$<TARGET_FILE:planted_cli>" PLANTED_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  PLANTED_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
add_dependencies(planted_tests planted_cli)
gtest_discover_tests(planted_tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_test(NAME Installed.ConsumerBuildsAndRuns
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR}
                 ${PROJECT_SOURCE_DIR}/examples/consumer)
