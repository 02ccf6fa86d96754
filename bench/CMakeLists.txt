# opreg-bench, against the libtorch, MKL and oneDNN of the conda environment OPREG_PEERS, CLBlast and
# R's maths library. That is under the GPL, so opreg-bench is never installed.
enable_language(CXX)

set(peers "")
foreach(name dnnl torch_cpu c10 mkl_intel_lp64 mkl_gnu_thread mkl_core omp)
  if(NOT EXISTS ${OPREG_PEERS}/lib/lib${name}.so)
    message(FATAL_ERROR "OPREG_PEERS has no lib/lib${name}.so. The benchmarks need conda-forge's pytorch-cpu, "
      "mkl-devel and onednn in ${OPREG_PEERS}.")
  endif()
  # As a flag, so that CMake does not warn that the peers' zlib hides the system's.
  list(APPEND peers -Wl,${OPREG_PEERS}/lib/lib${name}.so)
endforeach()

find_package(OpenCL REQUIRED)
find_library(CLBLAST clblast REQUIRED)
find_library(RMATH Rmath REQUIRED)

add_executable(opreg_bench_peak dispatch/peak.c)
set_target_properties(opreg_bench_peak PROPERTIES OUTPUT_NAME opreg-bench-peak
  RUNTIME_OUTPUT_DIRECTORY ${OPREG_BIN_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(sycl|webgpu)/[^/]*$")
add_executable(opreg_bench ${sources} frame/bare_loops.c)
if(TARGET webgpu_objects AND WGPU_LIBRARY)
  target_sources(opreg_bench PRIVATE webgpu/launch.cpp)
  set_property(SOURCE webgpu/launch.cpp PROPERTY COMPILE_OPTIONS -isystem${WGPU_INCLUDE})
  cmake_path(GET WGPU_LIBRARY PARENT_PATH wgpu_folder)
  list(APPEND peers -Wl,${WGPU_LIBRARY})
endif()
set_property(SOURCE frame/bare_loops.c PROPERTY COMPILE_OPTIONS -march=native)
set_property(SOURCE frame/python.cpp PROPERTY COMPILE_DEFINITIONS BENCH_PYTHON="${OPREG_PEERS}/bin/python")
opreg_compile_declarations(opreg_bench NAME noop FILES dispatch/noop.op)
target_include_directories(opreg_bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(opreg_bench SYSTEM PRIVATE ${OPREG_PEERS}/include)
target_compile_options(opreg_bench PRIVATE -fopenmp)
target_link_libraries(opreg_bench PRIVATE opreg_tools ${CMAKE_DL_LIBS} OpenCL::OpenCL ${CLBLAST} ${RMATH} ${peers})
# The peers need a newer libstdc++ than the compiler's, and get their own at run time. New dtags let
# LD_LIBRARY_PATH choose another libopreg.
target_link_options(opreg_bench PRIVATE LINKER:--no-as-needed,--allow-shlib-undefined,--enable-new-dtags
  LINKER:--export-dynamic-symbol=mkl_serv_get_cpu_true,--export-dynamic-symbol=mkl_serv_intel_cpu_true)
set_target_properties(opreg_bench PROPERTIES OUTPUT_NAME opreg-bench RUNTIME_OUTPUT_DIRECTORY ${OPREG_BIN_DIR}
  BUILD_RPATH "${OPREG_PEERS}/lib;${wgpu_folder}" CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)

add_dependencies(opreg_bench opreg_bench_peak opreg_cli operations)
file(GLOB plugins RELATIVE ${PROJECT_SOURCE_DIR}/plugins ${PROJECT_SOURCE_DIR}/plugins/*)
foreach(plugin IN LISTS plugins)
  if(TARGET ${plugin})
    add_dependencies(opreg_bench ${plugin})
  endif()
endforeach()
