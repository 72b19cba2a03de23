# Readers that are loaded on first use. A program finds them through its run path, which the
# installed package gives to whatever links it.
foreach(name matlab zip)
  add_library(planted_${name} MODULE ${name}.cpp)
  target_link_libraries(planted_${name} PRIVATE PkgConfig::planted_${name})
  set_target_properties(planted_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(planted planted_${name})
endforeach()
