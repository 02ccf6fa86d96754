opreg_add_builtin_plugin(portable SOURCES assemble.c build.c disk.c statistics.c LIBRARIES opreg::launch)
opreg_compile_portable(portable_objects NAME library FILES ${portable_files} ONLY devices)
opreg_embed(portable_objects portable_c11 kernels/c11.h)
