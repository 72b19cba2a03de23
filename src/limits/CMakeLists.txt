planted_layer(limits ON spike SOURCES
  choose_t.cpp
  limits.cpp
  logarithms.cpp
  low_degree.cpp
  maxima.cpp
  overlaps.cpp
  predictor.cpp
  search_cost.cpp
  theorems.cpp)
