cmake_minimum_required(VERSION 3.22)
project(norm LANGUAGES C)
find_package(opreg REQUIRED)
find_package(Threads REQUIRED)

# It links neither vendor's library, so it loads where they are absent. A kernel is left out of the build where
# its toolchain is.
opreg_add_plugin(norm SOURCES plugin.c DECLARATIONS norm.op)
target_link_libraries(norm PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(norm PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Writes the bytes of `file` into `name`, for a C source to include.
function(embed file name)
  add_custom_command(OUTPUT ${name} DEPENDS ${file} embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFROM=${file} -DTO=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
  target_sources(norm PRIVATE ${name})
endfunction()

find_path(OPENCL_INCLUDE CL/cl.h)
if(OPENCL_INCLUDE)
  embed(${CMAKE_CURRENT_SOURCE_DIR}/rms.cl rms_source.inc)
  target_sources(norm PRIVATE opencl.c)
  target_include_directories(norm SYSTEM PRIVATE ${OPENCL_INCLUDE})
  target_compile_definitions(norm PRIVATE WITH_OPENCL)
else()
  message(STATUS "The OpenCL kernel is left out: CL/cl.h was not found")
endif()

find_program(NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
find_path(CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(NVCC AND CUDA_HEADERS)
  set(ARCHITECTURE all-major CACHE STRING "What nvcc compiles for, such as sm_90")
  add_custom_command(OUTPUT rms.fatbin DEPENDS rms.cu VERBATIM
    COMMAND ${NVCC} ${CMAKE_CURRENT_SOURCE_DIR}/rms.cu -o rms.fatbin --fatbin -arch=${ARCHITECTURE})
  embed(rms.fatbin rms_image.inc)
  target_sources(norm PRIVATE cuda.c)
  target_include_directories(norm SYSTEM PRIVATE ${CUDA_HEADERS})
  target_compile_definitions(norm PRIVATE WITH_CUDA)
else()
  message(STATUS "The CUDA kernel is left out: nvcc or cuda.h was not found; set CUDA_HOME")
endif()
