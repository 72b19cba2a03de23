planted_layer(limits ON spike SOURCES
  limits.cpp)
