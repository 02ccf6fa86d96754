# Builds the examples inside opreg's own tree, for its warnings and clang-tidy. Each folder is a project of its
# own, which needs nothing from this file.

# The package's targets and functions are defined already, so find_package(opreg) is given an empty file.
set(opreg_DIR ${CMAKE_CURRENT_BINARY_DIR}/package)
file(CONFIGURE OUTPUT ${opreg_DIR}/opregConfig.cmake CONTENT "")

file(GLOB projects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS projects)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(name STREQUAL "mpi" AND NOT TARGET opreg_mpi)
    continue()
  endif()
  add_subdirectory(${name} projects/${name})
  get_directory_property(targets DIRECTORY ${name} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    add_dependencies(${target} operations_objects) # It generates <opreg/ops.h>.
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endforeach()

opreg_add_plugin(compensated SOURCES one_file/compensated.c)
add_dependencies(compensated operations_objects)
