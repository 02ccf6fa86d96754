file(GLOB declarations CONFIGURE_DEPENDS */*.op)
file(GLOB rules CONFIGURE_DEPENDS */*.c)
opreg_add_builtin_plugin(operations SOURCES ${rules})
opreg_compile_declarations(operations_objects NAME ops FILES ${declarations} BUILTIN
  DIR ${PROJECT_BINARY_DIR}/include/opreg)
