# Builds plugins, in this tree and, through find_package(opreg), outside it.
include(${CMAKE_CURRENT_LIST_DIR}/OpregEmbed.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/OpregPortable.cmake)

# opreg_compile_declarations(<target> NAME <identifier> FILES <file.op>... [DIR <folder>] [BUILTIN] [HEADER_ONLY])
#
# Compiles the schemas into <target>, whose sources can then include <identifier>.h and <identifier>_rules.h. With
# HEADER_ONLY, <target> gets just the first of these, since another plugin declares the operations.
function(opreg_compile_declarations target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BUILTIN;HEADER_ONLY" "NAME;DIR" "FILES")
  if(NOT arg_DIR)
    set(arg_DIR ${CMAKE_CURRENT_BINARY_DIR}/${target}_generated)
  endif()
  set(files "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  set(builtin "")
  if(arg_BUILTIN)
    set(builtin --builtin)
  endif()
  set(outputs ${arg_DIR}/${arg_NAME}.c ${arg_DIR}/${arg_NAME}.h ${arg_DIR}/${arg_NAME}_rules.h)
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${arg_DIR}
    COMMAND opreg::declc --name ${arg_NAME} --dir ${arg_DIR} ${builtin} ${files}
    DEPENDS opreg::declc ${files}
    COMMENT "Compiling the declarations of ${arg_NAME}"
    VERBATIM)
  if(arg_HEADER_ONLY)
    set_source_files_properties(${arg_DIR}/${arg_NAME}.c PROPERTIES HEADER_FILE_ONLY ON)
  endif()
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${arg_DIR}>)
endfunction()

# opreg_add_plugin(<target> [NAME <identifier>] SOURCES <file>... [DECLARATIONS <file.op>...] [USES <file.op>...]
#                  [PORTABLE <file.h>...] [CPU_FEATURES <feature>...] [DIR <folder>] [INSTALL] [STATIC])
#
# Makes <target>, which builds the plugin NAME.so and its manifest NAME.json. docs/plugins.md explains the arguments.
function(opreg_add_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;INSTALL" "NAME;DIR" "SOURCES;DECLARATIONS;USES;PORTABLE;CPU_FEATURES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "write opreg_add_plugin(${target} SOURCES file...), and not '${ARGV}'")
  endif()
  if(arg_STATIC AND arg_INSTALL)
    message(FATAL_ERROR "${target} is STATIC, so it is linked into a program, and cannot have INSTALL")
  endif()
  set(name ${target})
  if(DEFINED arg_NAME)
    set(name ${arg_NAME})
  endif()
  if(NOT arg_DIR)
    set(arg_DIR ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  if(arg_STATIC)
    add_library(${target} STATIC ${arg_SOURCES})
    target_compile_definitions(${target} PRIVATE OPREG_STATIC_PLUGIN)
  else()
    add_library(${target} MODULE ${arg_SOURCES})
    # The empty expression keeps generators of several configurations from parting the library from its manifest.
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${arg_DIR}$<0:>)
    if(NOT OPREG_SANITIZE) # A sanitizer's runtime is in the program.
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
    target_link_options(${target} PRIVATE LINKER:--as-needed)
    list(TRANSFORM arg_CPU_FEATURES REPLACE "(.+)" "\"\\1\"")
    list(JOIN arg_CPU_FEATURES ", " features)
    file(GENERATE OUTPUT ${arg_DIR}/${name}.json CONTENT
      "{\"version\": 1, \"name\": \"${name}\", \"abi\": ${opreg_ABI}, \"cpu_features\": [${features}]}\n")
  endif()
  if(arg_INSTALL) # opreg looks in lib, whatever a system calls its other libraries' folder.
    install(TARGETS ${target} DESTINATION lib/opreg/plugins)
    install(FILES ${arg_DIR}/${name}.json DESTINATION lib/opreg/plugins)
  endif()
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE opreg::headers m)
  set(headers "")
  if(arg_DECLARATIONS)
    opreg_compile_declarations(${target} NAME ${name} FILES ${arg_DECLARATIONS})
    list(APPEND headers ${name}.h)
  endif()
  if(arg_USES)
    opreg_compile_declarations(${target} NAME ${name}_uses FILES ${arg_USES} HEADER_ONLY)
    list(APPEND headers ${name}_uses.h)
  endif()
  if(arg_PORTABLE)
    opreg_compile_portable(${target} NAME ${name} FILES ${arg_PORTABLE} HEADERS ${headers} REPLACED_IN ${arg_SOURCES})
  endif()
endfunction()
