# It needs nothing of a BLAS to build: the plugin opens the library itself.
find_package(Threads REQUIRED)
opreg_add_builtin_plugin(blas SOURCES library.c matmul.c LIBRARIES Threads::Threads)
