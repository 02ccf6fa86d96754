# Builds the plugins that ship with opreg.

# Gives the bare names of the libraries behind imported targets, so that users of the installed package need not
# find those targets.
function(opreg_library_names result)
  set(names "")
  foreach(target IN LISTS ARGN)
    get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE ".*/lib([^/.]+)\\.[^/]*$" "\\1")
    list(APPEND names ${libraries})
  endforeach()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# opreg_add_builtin_plugin(<name> SOURCES <file>... [LIBRARIES <imported target>...])
#
# Compiles the sources once, as the target <name>_objects, into both an installed plugin and the archive
# opreg::<name>_plugin for static linking. plugin.c in the current folder is the entry.
function(opreg_add_builtin_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(${name}_objects OBJECT ${arg_SOURCES})
  target_include_directories(${name}_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name}_objects PRIVATE opreg::headers ${arg_LIBRARIES})
  if(NOT name STREQUAL "operations")
    add_dependencies(${name}_objects operations_objects)
  endif()

  opreg_library_names(names ${arg_LIBRARIES})
  opreg_add_plugin(${name} SOURCES plugin.c DIR ${OPREG_PLUGIN_DIR})
  opreg_add_plugin(${name}_plugin SOURCES plugin.c STATIC)
  foreach(target ${name} ${name}_plugin)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}_objects>)
    target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${name}_objects,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:${arg_LIBRARIES}>" "$<INSTALL_INTERFACE:${names}>")
    add_dependencies(${target} ${name}_objects)
  endforeach()
  add_library(opreg::${name}_plugin ALIAS ${name}_plugin)
  set_target_properties(${name}_plugin PROPERTIES OUTPUT_NAME opreg_${name})

  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg/plugins)
  install(FILES ${OPREG_PLUGIN_DIR}/${name}.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg/plugins)
  install(TARGETS ${name}_plugin EXPORT opreg)
endfunction()
