# Runs OPREG_ICPX, so that the rest of the build keeps its own compilers.

# Each kernel gets an image of its own, so that its first use loads no other. No product and sum are fused, and
# quotients and roots are rounded correctly. The driver does the optimising: DPC++ 2025.3 mistranslates what its
# own makes of `flag ? -1 : 0` as a double, and of comparisons that a negative subnormal meets.
set(sycl_device_flags -fsycl -fno-sycl-early-optimizations -fno-sycl-rdc -fsycl-device-code-split=per_kernel
  -fno-sycl-instrument-device-code
  -fno-sycl-id-queries-fit-in-int -foffload-fp32-prec-div -foffload-fp32-prec-sqrt)
set(sycl_flags -O2 -fp-model=precise -ffp-contract=off -Wno-overriding-option)

# sycl_compile(<source> [HOST] <flag>...): appends its object to the caller's `objects`. HOST says it has no kernel.
# The depfile misses what only devices include, so the caller lists that in `sycl_depends`.
function(sycl_compile source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOST" "" "")
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source STEM name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  set(flags ${sycl_device_flags})
  if(arg_HOST)
    set(flags -fsycl -fsycl-host-only)
  endif()
  if(OPREG_WERROR)
    list(APPEND flags -Werror)
  endif()
  add_custom_command(OUTPUT ${object} DEPENDS ${source} ${sycl_depends} DEPFILE ${object}.d VERBATIM
    COMMENT "Compiling ${name}.cpp with DPC++"
    COMMAND ${OPREG_ICPX} -std=c++17 ${sycl_flags} ${flags} -fPIC -fvisibility=hidden -Wall -Wextra
      -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
      -I${PROJECT_BINARY_DIR}/include -I${CMAKE_CURRENT_BINARY_DIR} ${arg_UNPARSED_ARGUMENTS}
      -MMD -MF ${object}.d -c ${source} -o ${object})
  set(objects ${objects} ${object} PARENT_SCOPE)
endfunction()

# sycl_link(<target> <output> <flag>...): links the caller's `objects`. The output finds the compiler's own libraries.
function(sycl_link target output)
  file(REAL_PATH ${OPREG_ICPX} compiler)
  cmake_path(APPEND compiler .. .. lib OUTPUT_VARIABLE libraries)
  cmake_path(NORMAL_PATH libraries)
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output} DEPENDS ${objects} VERBATIM COMMENT "Linking ${target} with DPC++"
    COMMAND ${OPREG_ICPX} ${sycl_flags} ${sycl_device_flags} ${objects} ${ARGN} -Wl,-rpath,${libraries} -o ${output})
  add_custom_target(${target} ALL DEPENDS ${output})
endfunction()
