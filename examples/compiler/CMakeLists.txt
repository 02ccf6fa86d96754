cmake_minimum_required(VERSION 3.22)
project(hostcc LANGUAGES C)
find_package(opreg REQUIRED)

opreg_add_plugin(hostcc SOURCES hostcc.c)
target_compile_definitions(hostcc PRIVATE _GNU_SOURCE)
target_link_libraries(hostcc PRIVATE ${CMAKE_DL_LIBS})
