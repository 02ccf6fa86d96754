# The plugin links nothing of HIP's. It needs the headers, and hipcc for the tuned kernels.
set(OPREG_HIP_ARCHITECTURES "gfx90a;gfx1030" CACHE STRING "Those that get tuned kernels; the rest use portable ones")
find_program(OPREG_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
if(OPREG_HIPCC)
  cmake_path(GET OPREG_HIPCC PARENT_PATH hipcc_folder)
  find_path(HIP_INCLUDE hip/hiprtc.h HINTS ${hipcc_folder}/../include)
endif()
opreg_want_backend(wanted HIP "${HIP_INCLUDE}"
  "hipcc and HIP's headers (Debian's hipcc, libamdhip64-dev and rocm-device-libs)")
if(NOT wanted)
  return()
endif()

include(../gpu/gpu.cmake)
list(TRANSFORM OPREG_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
set(image ${CMAKE_CURRENT_BINARY_DIR}/tuned.hipfb)
add_custom_command(OUTPUT ${image} DEPENDS ${gpu_tuned_files} COMMENT "Compiling the tuned kernels with hipcc"
  COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${OPREG_HIPCC} -std=c++17 -O3 --genco ${targets}
    ${gpu_tuned_flags} ${gpu_tuned_source} -o ${image})

opreg_add_builtin_plugin(hip SOURCES driver.c child.c OBJECTS gpu_objects)
target_include_directories(hip_objects PUBLIC ${gpu_folder})
list(JOIN OPREG_HIP_ARCHITECTURES "," built)
target_compile_definitions(hip_objects PRIVATE HIP_ARCHITECTURES="${built}")
opreg_embed(hip_objects hip_image ${image})

add_executable(opreg_hiprtc hiprtc.c)
target_link_libraries(opreg_hiprtc PRIVATE opreg::headers ${CMAKE_DL_LIBS})
set_target_properties(opreg_hiprtc PROPERTIES OUTPUT_NAME opreg-hiprtc RUNTIME_OUTPUT_DIRECTORY ${OPREG_LIB_DIR}/opreg)
install(TARGETS opreg_hiprtc DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg)
add_dependencies(hip opreg_hiprtc)

foreach(target hip_objects opreg_hiprtc)
  target_include_directories(${target} SYSTEM PRIVATE ${HIP_INCLUDE})
  target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__)
endforeach()
