planted_layer(poly ON core SOURCES
  expressions.cpp parse.cpp polynomial.cpp print.cpp problem.cpp rational.cpp ring.cpp tokens.cpp
  work.cpp)
target_link_libraries(planted_poly PUBLIC PkgConfig::planted_gmp tsl::robin_map)
