planted_layer(coordinate ON recover SOURCES
  background.cpp
  conversions.cpp
  describe_sets.cpp
  edges.cpp
  evidence.cpp
  incidence.cpp
  narrowing.cpp
  node_set.cpp
  rates.cpp
  recover_coordinates.cpp
  recover_input.cpp
  seeds.cpp
  set_finder.cpp
  set_moves.cpp
  sets.cpp
  shuffle.cpp
  simulate_hypergraph.cpp
  value_scores.cpp)
target_include_directories(planted_coordinate SYSTEM PRIVATE ${ROBIN_MAP_INCLUDE_DIR})
