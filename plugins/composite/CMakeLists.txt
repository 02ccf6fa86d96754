# A file of kernels ends with COMPOSITE_KERNELS, which defines a table under the name given here.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources plugin.c)

set(tables "")
foreach(file IN LISTS sources)
  file(STRINGS ${file} offers REGEX "^COMPOSITE_KERNELS")
  if(NOT offers)
    continue()
  endif()
  string(MAKE_C_IDENTIFIER composite_${file} table)
  set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS COMPOSITE_TABLE=${table})
  string(APPEND tables "TABLE(${table})\n")
endforeach()
file(CONFIGURE OUTPUT tables.inc CONTENT "${tables}")

opreg_add_builtin_plugin(composite SOURCES ${sources})
