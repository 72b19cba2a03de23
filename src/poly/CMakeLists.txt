planted_layer(poly ON core SOURCES
  expressions.cpp parse.cpp polynomial.cpp print.cpp problem.cpp rational.cpp ring.cpp tokens.cpp
  work.cpp)
target_link_libraries(planted_poly PUBLIC PkgConfig::planted_gmp)
target_include_directories(planted_poly SYSTEM PUBLIC ${ROBIN_MAP_INCLUDE_DIR})
