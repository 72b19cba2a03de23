planted_layer(detect ON recover SOURCES
  detect.cpp)
