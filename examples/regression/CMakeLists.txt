cmake_minimum_required(VERSION 3.22)
project(glm LANGUAGES C)
find_package(opreg REQUIRED)

opreg_add_plugin(glm SOURCES glm.c DECLARATIONS glm.op PORTABLE poisson.h)
