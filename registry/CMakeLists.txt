# libopreg, compiled once for both the shared library and the archive.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(opreg_objects OBJECT ${sources})
target_include_directories(opreg_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(opreg_objects PRIVATE opreg::headers)
target_compile_options(opreg_objects PRIVATE -fno-semantic-interposition $<$<BOOL:${OPREG_TESTS}>:-g>) # For abidiff.

set(libraries m pthread ${CMAKE_DL_LIBS})
if(OPREG_CJSON)
  target_include_directories(opreg_objects SYSTEM PRIVATE ${CJSON_INCLUDE})
  target_compile_definitions(opreg_objects PRIVATE OPREG_CJSON)
  list(APPEND libraries $<BUILD_INTERFACE:${CJSON_LIBRARY}> $<INSTALL_INTERFACE:cjson>)
endif()

set(objects $<TARGET_OBJECTS:opreg_objects> $<TARGET_OBJECTS:opreg_base>)
add_library(opreg_shared SHARED ${objects})
add_library(opreg_static STATIC ${objects})
foreach(target opreg_shared opreg_static)
  target_link_libraries(${target} PUBLIC opreg::headers PRIVATE ${libraries})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME opreg
    LIBRARY_OUTPUT_DIRECTORY ${OPREG_LIB_DIR} ARCHIVE_OUTPUT_DIRECTORY ${OPREG_LIB_DIR})
  add_dependencies(${target} operations_objects)
endforeach()
set_target_properties(opreg_shared PROPERTIES EXPORT_NAME opreg VERSION ${PROJECT_VERSION} SOVERSION ${opreg_ABI})
set_target_properties(opreg_static PROPERTIES EXPORT_NAME static)
# Plugins keep pointers to the host's functions, so the library stays once it is loaded.
target_link_options(opreg_shared PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--as-needed)
opreg_version_symbols(opreg_shared)
add_library(opreg::opreg ALIAS opreg_shared)
add_library(opreg::static ALIAS opreg_static)
