# These build inside the tree, or alone against an installed opreg:
#   cmake -S examples -B B -DCMAKE_PREFIX_PATH=PREFIX && cmake --build B
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET opreg::opreg)
  project(opreg_examples LANGUAGES C)
  find_package(opreg REQUIRED)
endif()

add_executable(interpreter interpreter/interpreter.c)
target_link_libraries(interpreter PRIVATE opreg::opreg)

add_executable(override override/override.c)
target_link_libraries(override PRIVATE opreg::opreg)

opreg_add_plugin(acme SOURCES plugin/acme.c DECLARATIONS plugin/acme.op)
if(TARGET operations_objects) # Inside the tree, <opreg/ops.h> is generated first.
  add_dependencies(acme operations_objects)
endif()
