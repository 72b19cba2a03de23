planted_layer(io ON cluster coordinate spike SOURCES
  cells.cpp
  cluster_certificate.cpp
  cluster_documents.cpp
  coordinate_files.cpp
  detect_documents.cpp
  documents.cpp
  edge_list.cpp
  entries.cpp
  file_access.cpp
  hypergraph_truth.cpp
  info.cpp
  key_columns.cpp
  labels.cpp
  limits_documents.cpp
  long_table.cpp
  matlab.cpp
  matlab_hdf5.cpp
  matrix_market.cpp
  mixture_truth.cpp
  modules.cpp
  names.cpp
  npy.cpp
  npz.cpp
  number_lines.cpp
  plain_lines.cpp
  records.cpp
  sos_documents.cpp
  source.cpp
  sparse_pca_documents.cpp
  table_body.cpp
  table_head.cpp
  table_layout.cpp
  table_writing.cpp
  tables.cpp
  text_forms.cpp
  tns.cpp
  unpacking.cpp
  verdict.cpp)
target_include_directories(planted_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
add_subdirectory(modules)
target_link_libraries(planted_io PRIVATE nlohmann_json::nlohmann_json PkgConfig::planted_icu
                                         tsl::robin_map ZLIB::ZLIB)
