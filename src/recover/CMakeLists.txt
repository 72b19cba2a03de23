planted_layer(recover ON baseline limits SOURCES
  recover.cpp)
