# opreg-bench-sycl. It is a program of its own, since the OpenCL that opreg-bench links would hide SYCL's device.
include(${PROJECT_SOURCE_DIR}/plugins/sycl/compile.cmake)

set(objects "")
sycl_compile(../frame/timing.cpp HOST)
set(sycl_depends operations_objects)
sycl_compile(launch.cpp)
sycl_link(opreg_bench_sycl ${OPREG_BIN_DIR}/opreg-bench-sycl -L${OPREG_LIB_DIR} -lopreg -Wl,-rpath,${OPREG_LIB_DIR})
add_dependencies(opreg_bench_sycl opreg_shared opreg_cli operations reference composite portable sycl plain)
