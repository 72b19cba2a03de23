add_executable(planted_cli main.cpp options.cpp outputs.cpp recover.cpp simulate.cpp sos.cpp
                           sos_summary.cpp summary.cpp terminal.cpp verify.cpp
                           simulate_mixture.cpp
                           table_options.cpp)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(planted_cli PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(planted_cli PRIVATE planted::planted CLI11::CLI11 fmt::fmt)
