# Stands in for the root project in a wheel's build: it compiles nothing, and installs the build OPREG_BUILD.
cmake_minimum_required(VERSION 3.22)
project(repack NONE)
install(SCRIPT ${OPREG_BUILD}/cmake_install.cmake ALL_COMPONENTS)
include(../../../python/cmake/forward.cmake)
