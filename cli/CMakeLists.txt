add_executable(planted_cli
  certify.cpp
  cluster.cpp
  cluster_options.cpp
  cluster_summary.cpp
  detect.cpp
  info.cpp
  input_options.cpp
  launch.cpp
  limits.cpp
  limits_summary.cpp
  main.cpp
  options.cpp
  outputs.cpp
  plot.cpp
  predict.cpp
  recover.cpp
  recover_summary.cpp
  simulate.cpp
  sos.cpp
  sos_summary.cpp
  sparse_pca.cpp
  spike_summary.cpp
  sweep.cpp
  sweep_summary.cpp
  table_options.cpp
  terminal.cpp
  verify.cpp)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(planted_cli PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(planted_cli PRIVATE planted::planted CLI11::CLI11 fmt::fmt)
