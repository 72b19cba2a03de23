add_executable(planted_cli
  certify.cpp
  cluster.cpp
  cluster_options.cpp
  cluster_summary.cpp
  detect.cpp
  info.cpp
  launch.cpp
  limits.cpp
  limits_summary.cpp
  main.cpp
  options.cpp
  outputs.cpp
  predict.cpp
  recover.cpp
  recover_summary.cpp
  simulate.cpp
  simulate_hypergraph.cpp
  simulate_mixture.cpp
  simulate_samples.cpp
  sos.cpp
  sos_summary.cpp
  sparse_pca.cpp
  summary.cpp
  sweep.cpp
  sweep_summary.cpp
  table_options.cpp
  terminal.cpp
  verify.cpp)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(planted_cli PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/planted)
set_property(SOURCE launch.cpp PROPERTY COMPILE_DEFINITIONS PLANTED_MODULE_FOLDER="${module_folder}")
if(TARGET planted_mpi)
  add_dependencies(planted_cli planted_mpi)
endif()
target_link_libraries(planted_cli PRIVATE planted::planted CLI11::CLI11 fmt::fmt)
