planted_layer(sweep ON io recover SOURCES
  axis.cpp
  checkpoint.cpp
  digest.cpp
  grid.cpp
  mixture_experiment.cpp
  rates.cpp
  row_file.cpp
  shared_search.cpp
  sweep.cpp
  sweep_document.cpp
  sweep_summary.cpp
  switchboard.cpp
  tensor_experiment.cpp)
target_include_directories(planted_sweep SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(planted_sweep PRIVATE nlohmann_json::nlohmann_json)
add_subdirectory(mpi)
