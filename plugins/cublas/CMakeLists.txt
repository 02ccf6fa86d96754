# Only the headers are needed: the plugin opens the library itself.
if(NOT TARGET cuda_objects OR NOT EXISTS ${CUDA_INCLUDE}/cublas_v2.h)
  return()
endif()
opreg_add_builtin_plugin(cublas SOURCES handle.c matmul.c)
target_include_directories(cublas_objects SYSTEM PUBLIC ${CUDA_INCLUDE})
