# scripts/fuzz builds this with Clang. It takes only the sources that the parsers and checkers
# need, and the linker drops their calls into the rest. In any other build it is there for the lint.
add_executable(planted_fuzz EXCLUDE_FROM_ALL small_machine.cpp targets.cpp)
target_include_directories(planted_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(planted_fuzz
                           PRIVATE PLANTED_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
if(NOT CMAKE_BUILD_TYPE STREQUAL Fuzz)
  return()
endif()

set_target_properties(planted_fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(layer io poly verify)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${layer}/*.cpp)
  target_sources(planted_fuzz PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
  # The JSON library is slow to compile, and most changes leave its users alone.
  list(FILTER sources INCLUDE REGEX "io/.*(documents|certificate|truth|verdict|names|info)\\.cpp")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP json)
endforeach()
foreach(source core/dense core/monitor core/rows coordinate/conversions tensor/geometry)
  target_sources(planted_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src/${source}.cpp)
endforeach()
target_link_libraries(planted_fuzz PRIVATE
  $<TARGET_PROPERTY:planted,LINK_LIBRARIES> Eigen3::Eigen)
target_link_options(planted_fuzz PRIVATE -fsanitize=fuzzer LINKER:--gc-sections,-z,start-stop-gc)
