# Readers that are loaded on first use. A program finds them through its run path, which the
# installed package gives to whatever links it.
set(module_folder ${CMAKE_INSTALL_LIBDIR}/planted)
foreach(name matlab zip)
  add_library(planted_${name} MODULE ${name}.cpp)
  target_link_libraries(planted_${name} PRIVATE PkgConfig::planted_${name})
  set_target_properties(planted_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(planted planted_${name})
  install(TARGETS planted_${name} LIBRARY DESTINATION ${module_folder})
endforeach()
target_link_options(planted INTERFACE
                    "$<INSTALL_INTERFACE:-Wl,-rpath,$<INSTALL_PREFIX>/${module_folder}>")
