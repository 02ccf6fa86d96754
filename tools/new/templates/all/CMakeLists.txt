cmake_minimum_required(VERSION 3.22)
project(NEW_NAME VERSION 0.1.0 DESCRIPTION "NEW_SUMMARY" LANGUAGES C)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

find_package(opreg REQUIRED)
opreg_add_plugin(plugin NAME NEW_NAME INSTALL NEW_INPUTS)

enable_testing()
add_test(NAME conformance COMMAND opreg::cli check --plugin $<TARGET_FILE:plugin>)
NEW_TESTS
include(package.cmake)
