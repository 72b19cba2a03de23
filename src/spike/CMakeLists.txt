planted_layer(spike ON tensor SOURCES
  beam.cpp beam_method.cpp beam_plan.cpp beam_stages.cpp brute_force.cpp exact_general.cpp exact_search.cpp
  exact_symmetric.cpp frontier.cpp gain_kernels.cpp power.cpp problem.cpp recover.cpp score.cpp
  simulate.cpp spectral.cpp walk.cpp weights.cpp)
