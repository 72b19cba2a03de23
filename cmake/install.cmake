include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/planted)
set(module_folder ${CMAKE_INSTALL_LIBDIR}/planted)

target_link_options(planted INTERFACE
                    "$<INSTALL_INTERFACE:-Wl,-rpath,$<INSTALL_PREFIX>/${module_folder}>")
install(TARGETS planted_matlab planted_zip LIBRARY DESTINATION ${module_folder})
install(TARGETS planted EXPORT planted_targets)
install(TARGETS planted_cli)
install(DIRECTORY include/planted TYPE INCLUDE)
install(EXPORT planted_targets FILE planted-targets.cmake NAMESPACE planted::
        DESTINATION ${package_folder})
write_basic_package_version_file(planted-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/dependencies.cmake cmake/finding.cmake cmake/planted-config.cmake
              ${PROJECT_BINARY_DIR}/planted-config-version.cmake
        DESTINATION ${package_folder})
