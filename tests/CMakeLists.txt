# Each FOLDER/test_NAME.c is a Check suite, and each FOLDER/test_NAME.py a pytest module: the test FOLDER/NAME.
# Each plugins/NAME/ is a plugin that the tests load.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
if(NOT OPREG_PYTHON) # It needs the packages of requirements-dev.txt.
  set(OPREG_PYTHON python3)
endif()
set(OPREG_DLPACK_INCLUDE "" CACHE PATH "The folder that holds dlpack/dlpack.h, version 1")

set(test_plugin_dir ${CMAKE_CURRENT_BINARY_DIR}/plugins)
file(GLOB plugin_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true plugins/*)
add_custom_target(test_plugins)
set(test_plugin_headers "")
foreach(folder IN LISTS plugin_folders)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  file(GLOB declarations CONFIGURE_DEPENDS ${folder}/*.op)
  opreg_add_plugin(${name} SOURCES ${sources} DECLARATIONS ${declarations} DIR ${test_plugin_dir})
  add_dependencies(${name} operations_objects)
  add_dependencies(test_plugins ${name})
  list(APPEND test_plugin_headers ${CMAKE_CURRENT_BINARY_DIR}/${name}_generated)
endforeach()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC opreg_tools PkgConfig::CHECK)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${test_plugin_headers})
list(JOIN OPREG_BUILT_TIERS "\",\"" tiers)
target_compile_definitions(test_support PUBLIC TEST_PLUGIN_DIR="${test_plugin_dir}" TEST_CPU_TIERS="${tiers}"
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
if(OPREG_DLPACK_INCLUDE)
  target_include_directories(test_support SYSTEM PUBLIC ${OPREG_DLPACK_INCLUDE})
endif()
add_subdirectory(standins)
add_dependencies(test_support test_plugins standins)
if(TARGET gpu_bundle)
  add_dependencies(test_support gpu_bundle)
endif()

set(skipped 77)
# With PoCL, LeakSanitizer may crash at exit if it follows thread-local storage.
set(sanitizer_options ASAN_OPTIONS=intercept_tls_get_addr=0
  LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt)
# Tests run side by side, so a worker that spins takes the core from one that has work.
set(no_spinning OMP_WAIT_POLICY=passive)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c */test_*.py)
list(FILTER tests EXCLUDE REGEX "^pytorch/") # ./dev test-torch runs those.
foreach(file IN LISTS tests)
  string(REGEX REPLACE "/test_(.*)\\.(c|py)$" "/\\1" name ${file})
  if(file MATCHES "\\.c$")
    string(REPLACE "/" "_" target test_${name})
    add_executable(${target} ${file})
    target_link_libraries(${target} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${target})
  else()
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${OPREG_PYTHON} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${file} --build ${PROJECT_BINARY_DIR})
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skipped} TIMEOUT 900
    ENVIRONMENT "${sanitizer_options};${no_spinning}")
endforeach()
add_subdirectory(cpu/standins)
add_subdirectory(mpi/ranks)
add_subdirectory(fuzz)
add_library(frozen_for_lint OBJECT abi/0.1/plugin.c abi/0.1/program.c) # abi/frozen builds them itself.
target_include_directories(frozen_for_lint SYSTEM PRIVATE abi/0.1/include)
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(backends/conformance cpu/tiers cpu/emulated new/projects examples/examples manual/guides
  PROPERTIES COST 1000)
# Beside a busy process, a rank that waits gives up a whole time slice for each of its thousands of messages.
set_tests_properties(mpi/example PROPERTIES RUN_SERIAL TRUE)
