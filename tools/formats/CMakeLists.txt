# The file formats, compiled once for the tools and for libopreg_files, which exports <opreg/files.h> alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(opreg_formats OBJECT ${sources})
target_include_directories(opreg_formats PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(opreg_formats PUBLIC opreg::opreg m)
target_compile_options(opreg_formats PRIVATE $<$<BOOL:${OPREG_TESTS}>:-g>) # For abidiff.
if(OPREG_ZLIB)
  target_link_libraries(opreg_formats PUBLIC ZLIB::ZLIB)
  target_compile_definitions(opreg_formats PRIVATE OPREG_ZLIB)
endif()

add_library(opreg_files SHARED $<TARGET_OBJECTS:opreg_base>)
opreg_version_symbols(opreg_files)
add_library(opreg::files ALIAS opreg_files)
target_link_libraries(opreg_files PUBLIC opreg::opreg PRIVATE opreg_formats)
set_target_properties(opreg_files PROPERTIES EXPORT_NAME files VERSION ${PROJECT_VERSION} SOVERSION ${opreg_ABI}
  LIBRARY_OUTPUT_DIRECTORY ${OPREG_LIB_DIR} INSTALL_RPATH $ORIGIN)
