# Each FAMILY/NAME.c defines one kernel table. The files beside this one hold what the families share.
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "/plugin\\.c$")
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)

set(tables "")
foreach(file IN LISTS kernels)
  string(MAKE_C_IDENTIFIER reference_${file} table)
  set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS REFERENCE_TABLE=${table})
  string(APPEND tables "TABLE(${table})\n")
endforeach()
file(CONFIGURE OUTPUT tables.inc CONTENT "${tables}")

opreg_add_builtin_plugin(reference SOURCES ${shared} ${kernels} LIBRARIES opreg::launch)
# A fused multiply-add would make results depend on the compiler and the processor.
target_compile_options(reference_objects PRIVATE -ffp-contract=off)
set_property(SOURCE statistics/statistics.c statistics/multinomial.c PROPERTY COMPILE_OPTIONS -O2 -fno-math-errno)
