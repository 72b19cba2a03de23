add_executable(planted_cli main.cpp options.cpp recover.cpp simulate.cpp summary.cpp terminal.cpp)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(planted_cli PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(planted_cli PRIVATE planted::planted CLI11::CLI11 fmt::fmt)
