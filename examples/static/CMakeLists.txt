cmake_minimum_required(VERSION 3.22)
project(standalone LANGUAGES C)
find_package(opreg REQUIRED)

opreg_add_plugin(clip STATIC SOURCES clip.c DECLARATIONS clip.op)

add_executable(standalone main.c)
target_link_libraries(standalone PRIVATE clip opreg::operations_plugin opreg::cpu_plugin opreg::static)
