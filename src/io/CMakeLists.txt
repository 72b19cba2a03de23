planted_layer(io ON cluster spike SOURCES
  cells.cpp
  cluster_certificate.cpp
  cluster_documents.cpp
  coordinate_files.cpp
  detect_documents.cpp
  documents.cpp
  edge_list.cpp
  file_access.cpp
  hypergraph_truth.cpp
  labels.cpp
  limits_documents.cpp
  mixture_truth.cpp
  names.cpp
  npy.cpp
  records.cpp
  sos_documents.cpp
  sparse_pca_documents.cpp
  table_body.cpp
  table_head.cpp
  table_layout.cpp
  table_writing.cpp
  tables.cpp
  tns.cpp
  verdict.cpp)
target_include_directories(planted_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(planted_io PRIVATE nlohmann_json::nlohmann_json PkgConfig::planted_icu)
