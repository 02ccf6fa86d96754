# Compiler settings, and a build tree that is laid out like an installed one.
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
add_compile_options(-Wall -Wextra "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/="
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wvla;-Wstrict-prototypes;-Wmissing-prototypes>")
if(OPREG_WERROR)
  add_compile_options(-Werror)
endif()
if(OPREG_SANITIZE)
  add_compile_options(-fsanitize=${OPREG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPREG_SANITIZE})
endif()

# Gives a shared library the versions of exports.map, in the current folder.
function(opreg_version_symbols target)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_property(TARGET ${target} PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

set(opreg_KIT_DIR ${PROJECT_SOURCE_DIR})
set(OPREG_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(OPREG_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(OPREG_PLUGIN_DIR ${OPREG_LIB_DIR}/opreg/plugins)

add_library(opreg_headers INTERFACE)
add_library(opreg::headers ALIAS opreg_headers)
set_target_properties(opreg_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(opreg_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

file(STRINGS include/opreg/plugin.h abi_line REGEX "define OPREG_ABI ")
string(REGEX MATCH "[0-9]+" opreg_ABI "${abi_line}")
