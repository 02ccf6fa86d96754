# Puts files into a library or a program.

# Gives a file's path from the folder that holds opreg's kernels/, or else from the project's root.
function(opreg_short_path result path)
  set(root ${PROJECT_SOURCE_DIR})
  string(FIND "${path}" "${opreg_KIT_DIR}/kernels/" position)
  if(position EQUAL 0)
    set(root ${opreg_KIT_DIR})
  endif()
  file(RELATIVE_PATH path ${root} ${path})
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# opreg_embed(<target> <symbol> [NAMED] <file>...)
#
# Defines the array `symbol` in the target: each file, and a zero after it. With NAMED, what messages call the file
# and a zero come first. Paths are absolute, or from the project's root.
function(opreg_embed target symbol)
  cmake_parse_arguments(PARSE_ARGV 2 arg "NAMED" "" "")
  set(lines ".balign 64" ".globl ${symbol}" ".hidden ${symbol}" "${symbol}:")
  set(paths "")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    list(APPEND paths ${path})
    if(arg_NAMED)
      opreg_short_path(label ${path})
      list(APPEND lines ".asciz \\\"${label}\\\"")
    endif()
    list(APPEND lines ".incbin \\\"${path}\\\"" ".byte 0")
  endforeach()
  set(text "extern const char ${symbol}[];\n")
  foreach(line IN LISTS lines ITEMS ".byte 0")
    string(APPEND text "__asm__(\".pushsection .rodata.${symbol}, \\\"a\\\"\\n${line}\\n.popsection\");\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}" @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}" COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${source})
endfunction()
