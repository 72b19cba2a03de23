planted_layer(sos ON sdp verify SOURCES
  aligned_frame.cpp attempt.cpp basis.cpp cliques.cpp direction.cpp evaluation.cpp export.cpp
  faces.cpp findings.cpp frame.cpp identity.cpp local_search.cpp model.cpp
  numbers.cpp numeric_form.cpp points.cpp prover.cpp pseudoexpectation.cpp ranges.cpp readable.cpp
  relaxation.cpp rounding.cpp setting.cpp sos.cpp span.cpp starts.cpp symmetry.cpp weights.cpp)
target_link_libraries(planted_sos PRIVATE PkgConfig::planted_nlopt)
