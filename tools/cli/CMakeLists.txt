# The opreg command. Its parts are an archive, which the tests and the benchmarks link too.
file(GLOB parts CONFIGURE_DEPENDS ../formats/*.c ../check/*.c)
add_library(opreg_tools STATIC ${parts} $<TARGET_OBJECTS:opreg_base>)
target_include_directories(opreg_tools PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(opreg_tools PUBLIC opreg::opreg m)
if(OPREG_ZLIB)
  find_package(ZLIB REQUIRED)
  target_link_libraries(opreg_tools PRIVATE ZLIB::ZLIB)
  target_compile_definitions(opreg_tools PRIVATE OPREG_ZLIB)
endif()

file(GLOB commands CONFIGURE_DEPENDS *.c)
add_executable(opreg_cli ${commands})
add_executable(opreg::cli ALIAS opreg_cli)
target_link_libraries(opreg_cli PRIVATE opreg_tools)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(opreg_cli PROPERTIES OUTPUT_NAME opreg EXPORT_NAME cli
  RUNTIME_OUTPUT_DIRECTORY ${OPREG_BIN_DIR} INSTALL_RPATH $ORIGIN/${bin_to_lib})
