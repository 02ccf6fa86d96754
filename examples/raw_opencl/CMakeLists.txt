cmake_minimum_required(VERSION 3.22)
project(raw_opencl LANGUAGES C)
find_package(opreg REQUIRED)

add_executable(raw_opencl raw_opencl.c)
target_link_libraries(raw_opencl PRIVATE opreg::opreg)
