# Builds the plugins that ship with opreg.

# Gives the bare names of the libraries behind other projects' targets, so that users of the installed package need
# not find those targets.
function(opreg_library_names result)
  set(names "")
  foreach(target IN LISTS ARGN)
    set(libraries ${target})
    if(NOT target MATCHES "^opreg::")
      get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    endif()
    list(TRANSFORM libraries REPLACE ".*/lib([^/.]+)\\.[^/]*$" "\\1")
    list(APPEND names ${libraries})
  endforeach()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(opreg_install_plugin name)
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg/plugins)
  install(FILES ${OPREG_PLUGIN_DIR}/${name}.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg/plugins)
endfunction()

# opreg_add_builtin_plugin(<name> SOURCES <file>... [OBJECTS <object library>] [LIBRARIES <target>...])
#
# Compiles the sources once, as the target <name>_objects, into both an installed plugin and the archive
# opreg::<name>_plugin for static linking. plugin.c in the current folder is the entry. OBJECTS is code that
# several plugins have; a program that links their archives gets it once.
function(opreg_add_builtin_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OBJECTS" "SOURCES;LIBRARIES")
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
    if(arg_OBJECTS)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${arg_OBJECTS}>)
    endif()
  endforeach()
  add_library(opreg::${name}_plugin ALIAS ${name}_plugin)
  set_target_properties(${name}_plugin PROPERTIES OUTPUT_NAME opreg_${name})

  opreg_install_plugin(${name})
  install(TARGETS ${name}_plugin EXPORT opreg)
endfunction()

# opreg_want_backend(<result> <NAME> <whether its toolchain was found> <what that is>)
#
# Decides by the option OPREG_<NAME>. Where the answer is no, it builds a plugin that says so, and how to mend that.
function(opreg_want_backend result name found toolchain)
  string(TOLOWER ${name} plugin)
  string(TOUPPER "${OPREG_${name}}" choice)
  if(choice AND found)
    set(${result} TRUE PARENT_SCOPE)
    return()
  endif()
  if(choice AND NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "OPREG_${name} is on, and needs ${toolchain}")
  endif()
  message(STATUS "The ${plugin} backend is left out")
  set(${result} FALSE PARENT_SCOPE)
  set(reason "configure with -DOPREG_${name}=ON, which needs ${toolchain}")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/left_out.c.in left_out.c @ONLY)
  opreg_add_plugin(${plugin} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/left_out.c DIR ${OPREG_PLUGIN_DIR})
  opreg_install_plugin(${plugin})
endfunction()
