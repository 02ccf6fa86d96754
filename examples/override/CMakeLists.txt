cmake_minimum_required(VERSION 3.22)
project(override LANGUAGES C)
find_package(opreg REQUIRED)

add_executable(override override.c)
target_link_libraries(override PRIVATE opreg::opreg)
