cmake_minimum_required(VERSION 3.22)
project(stats LANGUAGES C CXX) # Declarations are compiled into C.
find_package(opreg REQUIRED)

opreg_add_plugin(stats SOURCES stats.cpp DECLARATIONS stats.op)
set_target_properties(stats PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
