planted_layer(cluster ON sdp verify SOURCES
  kmeans.cpp
  loss_program.cpp
  simulate_mixture.cpp)
