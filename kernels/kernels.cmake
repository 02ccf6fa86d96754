# Builds the launchers as the archive opreg::launch, and lists the portable text in `portable_files`.

file(GLOB portable_files CONFIGURE_DEPENDS kernels/*/*.h)
list(FILTER portable_files EXCLUDE REGEX "/host/[^/]*$")

set(launchers "// The launchers that opreg's own @kernel tags name. Written by the build.\n")
foreach(file IN LISTS portable_files)
  opreg_read_kernels(kernels ${file})
  foreach(kernel IN LISTS kernels)
    string(REPLACE " " ";" words ${kernel})
    list(POP_FRONT words op launcher)
    if(NOT launchers MATCHES " ${launcher};")
      string(APPEND launchers "OPREG_EXTERN opreg_prototype_${op} ${launcher};\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/kernels/launchers.h @ONLY CONTENT "${launchers}")

include(kernels/statistics.cmake)

set(kit_dir ${CMAKE_INSTALL_DATADIR}/opreg)
file(GLOB launch_sources CONFIGURE_DEPENDS kernels/*/*.c)
add_library(opreg_launch STATIC ${launch_sources})
add_library(opreg::launch ALIAS opreg_launch)
set_target_properties(opreg_launch PROPERTIES EXPORT_NAME launch)
target_include_directories(opreg_launch PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/kernels> $<INSTALL_INTERFACE:${kit_dir}>)
target_link_libraries(opreg_launch PUBLIC opreg::headers PRIVATE m)
add_dependencies(opreg_launch operations_objects)

# Gives the file that provides `name`, after all that it depends on.
function(opreg_program_files result name)
  opreg_index_names()
  set(order "")
  opreg_order_files(${name})
  set(${result} ${order} PARENT_SCOPE)
endfunction()
# For the backends, whose tuned spmv this is.
opreg_program_files(merge_spmv_files merge_spmv)
