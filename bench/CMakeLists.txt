add_custom_target(bench_programs)
foreach(program beam_kernels kmeans_relaxation)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_include_directories(${program} PRIVATE
    $<TARGET_PROPERTY:planted_sdp,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:planted_spike,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${program} PRIVATE planted::planted Eigen3::Eigen fmt::fmt)
  add_dependencies(bench_programs ${program})
endforeach()
