planted_layer(cluster ON sdp verify SOURCES
  capped_column.cpp
  kmeans.cpp
  literal_program.cpp
  overlap_program.cpp
  pair_splitting.cpp
  quasi_newton.cpp
  sos_frame.cpp
  sos_literal.cpp
  sos_pairwise.cpp
  sos_rounding.cpp
  tensor_limit.cpp)
