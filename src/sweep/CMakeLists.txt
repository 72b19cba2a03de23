planted_layer(sweep ON io recover SOURCES
  sweep.cpp)
