planted_layer(tensor ON core SOURCES
  contraction.cpp
  entry_kernels.cpp
  fibres.cpp
  general_table.cpp
  geometry.cpp
  monomials.cpp
  multisets.cpp
  noise_level.cpp
  residual.cpp
  row_kernels.cpp
  split.cpp
  symmetric_table.cpp
  symmetrise.cpp
  transpose.cpp)
