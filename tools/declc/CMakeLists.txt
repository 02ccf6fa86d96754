file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(opreg_declc ${sources})
add_executable(opreg::declc ALIAS opreg_declc)
target_link_libraries(opreg_declc PRIVATE opreg_base opreg::headers m)
set_target_properties(opreg_declc PROPERTIES
  OUTPUT_NAME opreg-declc EXPORT_NAME declc RUNTIME_OUTPUT_DIRECTORY ${OPREG_BIN_DIR})
