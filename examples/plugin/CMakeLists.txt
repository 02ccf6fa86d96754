cmake_minimum_required(VERSION 3.22)
project(acme LANGUAGES C)
find_package(opreg REQUIRED)

opreg_add_plugin(acme SOURCES acme.c DECLARATIONS acme.op)
