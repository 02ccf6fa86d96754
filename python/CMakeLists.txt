# The Python package. build/python/opreg can be imported as it is; the component "python" adds it to a wheel.
if(NOT SKBUILD)
  find_program(Python_EXECUTABLE ${OPREG_PYTHON})
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(SKBUILD AND NOT Python_FOUND)
  message(FATAL_ERROR "Python's headers are missing. Install them (python3-dev), and try again.")
elseif(NOT Python_FOUND)
  message(STATUS "The Python package is left out: it needs Python 3.10 or later, with its headers")
  return()
endif()

if(SKBUILD)
  include(cmake/forward.cmake)
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/opreg)
file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
Python_add_library(opreg_python MODULE ${sources})
target_link_libraries(opreg_python PRIVATE opreg::opreg m)
target_compile_options(opreg_python PRIVATE -Wno-pedantic -fno-plt) # A type's slots hold functions as void *.
set_target_properties(opreg_python PROPERTIES OUTPUT_NAME _core SUFFIX .${Python_SOABI}.so
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
if(Python_VERSION VERSION_GREATER_EQUAL 3.11) # Before that, the stable ABI has no buffer protocol.
  target_compile_definitions(opreg_python PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(opreg_python PROPERTIES SUFFIX .abi3.so)
endif()
install(TARGETS opreg_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB modules CONFIGURE_DEPENDS LIST_DIRECTORIES true opreg/*)
list(FILTER modules EXCLUDE REGEX "__pycache__$")
file(MAKE_DIRECTORY ${package})
foreach(path IN LISTS modules OPREG_BIN_DIR OPREG_LIB_DIR)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()

# With this folder on its path, PyTorch finds the backend as it would in an installed package.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../pyproject.toml)
file(READ ../pyproject.toml project)
string(REGEX MATCH "entry-points\\.(torch_dynamo_backends)\\]\n([^\"]*)\"([^\"]*)" found "${project}")
file(WRITE ${package}.egg-info/entry_points.txt "[${CMAKE_MATCH_1}]\n${CMAKE_MATCH_2}${CMAKE_MATCH_3}\n")
file(WRITE ${package}.egg-info/PKG-INFO "Metadata-Version: 2.1\nName: opreg\nVersion: ${PROJECT_VERSION}\n")

if(NOT OPREG_SANITIZE) # Python cannot load a library that needs a sanitizer's runtime.
  add_custom_command(OUTPUT ${package}/ops.pyi
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}
      ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/stubs.py $<TARGET_FILE:operations> ${package}/ops.pyi
    DEPENDS opreg_python operations tools/stubs.py opreg/_signatures.py opreg/_inspect.py
    COMMENT "Writing the stubs of opreg.ops"
    VERBATIM)
  add_custom_target(opreg_stubs ALL DEPENDS ${package}/ops.pyi)
  install(FILES ${package}/ops.pyi DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
endif()
