# Reads the tags of the portable text, for the plugins that are built from it. docs/portable.md explains them.
#
# portable_files    every file of that text
# portable_kernels  "OP LAUNCHER UNIT DTYPE..." for each @kernel tag

set(set_signed int8 int16 int32 int64)
set(set_unsigned uint8 uint16 uint32 uint64)
set(set_integer ${set_signed} ${set_unsigned})
set(set_floating float16 bfloat16 float32 float64)
set(set_complex complex64 complex128)
set(set_numeric ${set_integer} ${set_floating} ${set_complex})
set(set_all bool ${set_numeric} float8_e4m3fn float8_e5m2)
foreach(dtype IN LISTS set_all)
  set(set_${dtype} ${dtype})
endforeach()

# Gives the dtypes that the words name, each by itself or by its set.
function(expand_dtypes result file)
  set(dtypes "")
  foreach(word IN LISTS ARGN)
    if(NOT set_${word})
      message(FATAL_ERROR "${file}: '${word}' is not a dtype or a set of dtypes")
    endif()
    list(APPEND dtypes ${set_${word}})
  endforeach()
  set(${result} ${dtypes} PARENT_SCOPE)
endfunction()

# Gives what follows each `// @tag` in the file, and configures again when the file changes.
function(read_tags result file tag)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(STRINGS ${file} lines REGEX "^// @${tag} ")
  list(TRANSFORM lines REPLACE "^// @${tag} +" "")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

set(portable_generated ${PROJECT_BINARY_DIR}/kernels)
file(GLOB portable_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernels/*/*.h)
list(FILTER portable_files EXCLUDE REGEX "^kernels/host/")
set(portable_kernels "")
set(launchers "")
foreach(file IN LISTS portable_files)
  foreach(tag provides depends)
    read_tags(${tag} ${PROJECT_SOURCE_DIR}/${file} ${tag})
    string(REGEX MATCHALL "[^ ;]+" ${tag} "${${tag}}")
  endforeach()
  if(NOT provides)
    message(FATAL_ERROR "${file} has no @provides tag")
  endif()
  list(GET provides 0 unit)
  # For a C compiler, include guards put the files in order.
  list(TRANSFORM depends REPLACE "(.+)" "#include \"units/\\1.h\"\n")
  string(JOIN "" includes ${depends})
  foreach(name IN LISTS provides)
    file(CONFIGURE OUTPUT ${portable_generated}/units/${name}.h CONTENT
      "#ifndef UNIT_${unit}\n#define UNIT_${unit}\n${includes}#include \"${file}\"\n#endif\n")
  endforeach()
  read_tags(tags ${PROJECT_SOURCE_DIR}/${file} kernel)
  foreach(tag IN LISTS tags)
    string(REGEX MATCHALL "[^ ]+" words ${tag})
    list(POP_FRONT words op launcher)
    expand_dtypes(dtypes ${file} ${words})
    string(JOIN " " kernel ${op} ${launcher} ${unit} ${dtypes})
    list(APPEND portable_kernels ${kernel})
    if(NOT launchers MATCHES " ${launcher};")
      string(APPEND launchers "opreg_prototype_${op} ${launcher};\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${portable_generated}/launchers.h CONTENT "${launchers}")

# Gives a line of rows.inc.
function(portable_row result op launcher unit)
  string(TOUPPER "${ARGN}" dtypes)
  list(TRANSFORM dtypes REPLACE "(.+)" "OPREG_DTYPE_BIT(OPREG_\\1)")
  list(JOIN dtypes " | " dtypes)
  set(${result} "ROW(${op}, ${launcher}, \"${unit}\", ${dtypes})\n" PARENT_SCOPE)
endfunction()

# Writes `path`, a C file that defines `entry` as the program of one unit.
function(portable_write_program path entry unit dtype variant block)
  string(TOUPPER ${dtype} dtype)
  file(CONFIGURE OUTPUT ${path} CONTENT "#include \"kernels/c11.h\"\n#define ENTRY_NAME ${entry}
#define DTYPE DTYPE_${dtype}\n#define VARIANT ${variant}\n#define BLOCK ${block}\n#define HAS_FLOAT64 1
#include \"units/${unit}.h\"\n")
endfunction()

add_library(portable_headers INTERFACE)
target_include_directories(portable_headers INTERFACE ${PROJECT_SOURCE_DIR} ${portable_generated})

file(GLOB launch_sources CONFIGURE_DEPENDS kernels/*/*.c)
add_library(launch_objects OBJECT ${launch_sources})
target_link_libraries(launch_objects PRIVATE opreg::headers portable_headers)
add_dependencies(launch_objects operations_objects)
