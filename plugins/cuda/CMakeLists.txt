# The plugin links nothing of CUDA's. It needs the headers, and nvcc for the tuned kernels.
set(OPREG_CUDA_ARCHITECTURES "80;90" CACHE STRING "Those that get cubins; the rest compile PTX when they load it")
find_program(OPREG_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(OPREG_NVCC)
  file(REAL_PATH ${OPREG_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH nvcc_folder)
  find_path(CUDA_INCLUDE nvrtc.h
    HINTS ${nvcc_folder}/../include ${nvcc_folder}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
endif()
opreg_want_backend(wanted CUDA "${CUDA_INCLUDE}" "the CUDA toolkit, with nvcc and NVRTC")
if(NOT wanted)
  return()
endif()

include(../gpu/gpu.cmake)
list(TRANSFORM OPREG_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE targets)
list(JOIN targets "," targets)
set(spills -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
if(OPREG_WERROR)
  list(APPEND spills -Xptxas=--warning-as-error)
endif()
set(image ${CMAKE_CURRENT_BINARY_DIR}/tuned.fatbin)
add_custom_command(OUTPUT ${image} DEPENDS ${gpu_tuned_files} COMMENT "Compiling the tuned kernels with nvcc"
  COMMAND ${OPREG_NVCC} -std=c++17 --fatbin -arch=compute_75 -code=${targets},compute_75 ${spills}
    ${gpu_tuned_flags} ${gpu_tuned_source} -o ${image})

opreg_add_builtin_plugin(cuda SOURCES driver.c nvrtc.c OBJECTS gpu_objects)
target_include_directories(cuda_objects PUBLIC ${gpu_folder})
target_include_directories(cuda_objects SYSTEM PRIVATE ${CUDA_INCLUDE})
opreg_embed(cuda_objects cuda_image ${image})
