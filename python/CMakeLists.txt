execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  bindings/arrays.cpp
  bindings/cluster.cpp
  bindings/job.cpp
  bindings/keywords.cpp
  bindings/module.cpp
  bindings/reading.cpp
  bindings/recover.cpp
  bindings/report.cpp
  bindings/simulate.cpp
  bindings/sos.cpp
  bindings/sparse_pca.cpp
  bindings/theory.cpp)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_compile_definitions(_core PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE planted::planted fmt::fmt)
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The program and the modules that it loads lie inside the package.
set(parts _core planted_cli planted_matlab planted_zip)
set_target_properties(${parts} PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ${parts} DESTINATION planted)
install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR}/ RENAME planted)
