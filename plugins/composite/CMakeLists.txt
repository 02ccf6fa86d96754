file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/plugin\\.c$")
opreg_add_builtin_plugin(composite SOURCES ${sources})
