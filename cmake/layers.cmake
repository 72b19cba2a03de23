# planted_layer(NAME SOURCES ... [ON layers...]) compiles src/NAME into the library.
#
# Headers are included as "NAME/file.hpp". Each layer exposes a folder holding a link to itself
# alone, so including a layer that is not listed under ON fails to compile.
function(planted_layer name)
  cmake_parse_arguments(LAYER "" "" "SOURCES;ON" ${ARGN})
  set(exposed ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${exposed})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${exposed}/${name} SYMBOLIC)

  add_library(planted_${name} OBJECT ${LAYER_SOURCES})
  # Highway includes such a file again for each instruction set, so it cannot share a unit.
  foreach(source ${LAYER_SOURCES})
    file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
    if(includes_itself)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  target_include_directories(planted_${name} PUBLIC ${exposed} ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM LAYER_ON PREPEND planted_)
  target_link_libraries(planted_${name} PUBLIC ${LAYER_ON})
  target_sources(planted PRIVATE $<TARGET_OBJECTS:planted_${name}>)
endfunction()
