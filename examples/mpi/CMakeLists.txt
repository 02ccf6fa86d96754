cmake_minimum_required(VERSION 3.22)
project(mpi_solve LANGUAGES C)
find_package(opreg REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(mpi_solve solve.c)
target_link_libraries(mpi_solve PRIVATE opreg::opreg opreg::files MPI::MPI_C)
