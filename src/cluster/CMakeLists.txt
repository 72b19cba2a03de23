planted_layer(cluster ON sdp verify SOURCES
  kmeans.cpp)
