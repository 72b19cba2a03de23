planted_layer(baseline ON sos spike SOURCES
  baseline.cpp
  basic_sdp.cpp
  leading_vectors.cpp
  partial_trace.cpp
  plain_array.cpp
  spectral_methods.cpp
  support_sos.cpp
  thresholding.cpp
  truncated_power.cpp)
