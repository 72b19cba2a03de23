planted_layer(baseline ON sos spike SOURCES
  baseline.cpp)
