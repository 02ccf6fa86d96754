cmake_minimum_required(VERSION 3.22)
project(scratchpad LANGUAGES C)
find_package(opreg REQUIRED)

find_package(Threads REQUIRED)
opreg_add_plugin(scratchpad SOURCES device.c kernels.c machine.c norm.c programs.c stream.c)
target_link_libraries(scratchpad PRIVATE Threads::Threads)
