cmake_minimum_required(VERSION 3.22)
project(norm LANGUAGES C)
find_package(opreg REQUIRED)
find_package(Threads REQUIRED)

# It links neither vendor's library, so it loads where they are absent. The build has each kernel whose
# toolchain it finds.
opreg_add_plugin(norm SOURCES plugin.c DECLARATIONS norm.op)
target_link_libraries(norm PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

find_path(OPENCL_INCLUDE CL/cl.h)
if(OPENCL_INCLUDE)
  opreg_embed(norm rms_source rms.cl)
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
  opreg_embed(norm rms_image ${CMAKE_CURRENT_BINARY_DIR}/rms.fatbin)
  target_sources(norm PRIVATE cuda.c)
  target_include_directories(norm SYSTEM PRIVATE ${CUDA_HEADERS})
  target_compile_definitions(norm PRIVATE WITH_CUDA)
else()
  message(STATUS "The CUDA kernel is left out: nvcc or cuda.h was not found; set CUDA_HOME")
endif()
