# A module of its own, which only a process under mpirun loads. Linking MPI would slow every start.
if(PLANTED_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(PLANTED_MPI AND MPI_CXX_FOUND)
  add_library(planted_mpi MODULE mpi_team.cpp)
  set_target_properties(planted_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(planted_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(planted_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(planted planted_mpi)
  install(TARGETS planted_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/planted)
endif()
