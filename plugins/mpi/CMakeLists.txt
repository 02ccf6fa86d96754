# The plugin is always built, and links no MPI. Only its transport does, which it opens for a communicator.
opreg_add_builtin_plugin(mpi
  SOURCES bulk.c collective.c group.c matrix.c operand.c partition.c rounds.c spmv.c stage.c)
opreg_compile_declarations(mpi_objects NAME partition_ops FILES partition.op)

if(OPREG_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
string(TOUPPER "${OPREG_MPI}" choice)
if(NOT choice OR NOT MPI_C_FOUND)
  if(choice AND NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "OPREG_MPI is on, and needs an MPI library (Debian's libopenmpi-dev)")
  endif()
  message(STATUS "The transport of the mpi plugin is left out")
  file(REMOVE ${OPREG_LIB_DIR}/opreg/opreg-mpi.so)
  return()
endif()

add_library(opreg_mpi MODULE transport.c)
target_link_libraries(opreg_mpi PRIVATE opreg::headers MPI::MPI_C)
set_target_properties(opreg_mpi PROPERTIES PREFIX "" OUTPUT_NAME opreg-mpi INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${OPREG_LIB_DIR}/opreg)
install(TARGETS opreg_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg)
set_source_files_properties(group.c PROPERTIES COMPILE_DEFINITIONS HAS_TRANSPORT)
add_dependencies(mpi opreg_mpi)
