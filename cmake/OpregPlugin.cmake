# Builds plugins, in this tree and, through find_package(opreg), outside it.

# opreg_compile_declarations(<target> NAME <identifier> FILES <file.op>... [DIR <folder>] [BUILTIN])
#
# Compiles the schemas into <target>, whose sources can then include <identifier>.h and <identifier>_rules.h.
function(opreg_compile_declarations target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BUILTIN" "NAME;DIR" "FILES")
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
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${arg_DIR}>)
endfunction()

# opreg_add_plugin(<name> SOURCES <file>... [DECLARATIONS <file.op>...] [CPU_FEATURES <feature>...]
#                  [DIR <folder>] [STATIC])
#
# Makes the target <name>, which builds <name>.so and its manifest <name>.json in DIR, by default the current
# build folder. With STATIC it builds an archive instead, whose entry is opreg_plugin_entry_<name>.
function(opreg_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC" "DIR" "SOURCES;DECLARATIONS;CPU_FEATURES")
  if(NOT arg_DIR)
    set(arg_DIR ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  if(arg_STATIC)
    add_library(${name} STATIC ${arg_SOURCES})
    target_compile_definitions(${name} PRIVATE OPREG_STATIC_PLUGIN)
  else()
    add_library(${name} MODULE ${arg_SOURCES})
    set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${arg_DIR})
    if(NOT OPREG_SANITIZE) # A sanitizer's runtime is in the program.
      target_link_options(${name} PRIVATE LINKER:--no-undefined)
    endif()
    target_link_options(${name} PRIVATE LINKER:--as-needed)
    list(TRANSFORM arg_CPU_FEATURES REPLACE "(.+)" "\"\\1\"")
    list(JOIN arg_CPU_FEATURES ", " features)
    file(GENERATE OUTPUT ${arg_DIR}/${name}.json CONTENT
      "{\"version\": 1, \"name\": \"${name}\", \"abi\": ${opreg_ABI}, \"cpu_features\": [${features}]}\n")
  endif()
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PRIVATE opreg::headers m)
  if(arg_DECLARATIONS)
    opreg_compile_declarations(${name} NAME ${name} FILES ${arg_DECLARATIONS})
  endif()
endfunction()
