cmake_minimum_required(VERSION 3.22)
project(wgsl LANGUAGES C)
find_package(opreg REQUIRED)

opreg_add_plugin(shade SOURCES shade.c DECLARATIONS shade.op)
opreg_embed(shade shade_text ${CMAKE_CURRENT_SOURCE_DIR}/leaky_relu.wgsl)
