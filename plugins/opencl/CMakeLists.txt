# Only OpenCL's headers are needed: the plugin opens the library itself.
find_path(OPENCL_INCLUDE CL/cl.h)
opreg_want_backend(wanted OPENCL "${OPENCL_INCLUDE}" "OpenCL's headers (Debian's ocl-icd-opencl-dev)")
if(NOT wanted)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/plugin\\.c$")
opreg_add_builtin_plugin(opencl SOURCES ${sources})
target_include_directories(opencl_objects SYSTEM PUBLIC ${OPENCL_INCLUDE})
foreach(name prelude matmul rows)
  opreg_embed(opencl_objects opencl_${name}_text plugins/opencl/kernels/${name}.cl)
endforeach()
