# The program that tests/mpi/test_ranks.py starts on several ranks.
if(NOT TARGET opreg_mpi)
  return()
endif()
find_package(MPI QUIET REQUIRED COMPONENTS C)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ranks ${sources})
target_link_libraries(ranks PRIVATE opreg::opreg MPI::MPI_C m pthread)
target_include_directories(ranks PRIVATE ${PROJECT_SOURCE_DIR}/tests)
# So that the transport's calls of MPI reach the counting ones.
set_target_properties(ranks PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(ranks mpi test_plugins)
