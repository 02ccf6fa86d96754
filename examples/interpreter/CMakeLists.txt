cmake_minimum_required(VERSION 3.22)
project(interpreter LANGUAGES C)
find_package(opreg REQUIRED)

add_executable(interpreter interpreter.c)
target_link_libraries(interpreter PRIVATE opreg::opreg)
