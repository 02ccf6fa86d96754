# The target gpu_bundle, and the component `bundle` that installs it. Neither is part of a usual build.
add_executable(opreg_bench_gpu EXCLUDE_FROM_ALL inputs.c main.c)
target_link_libraries(opreg_bench_gpu PRIVATE opreg_tools)
get_target_property(rpath opreg_cli INSTALL_RPATH)
set_target_properties(opreg_bench_gpu PROPERTIES OUTPUT_NAME opreg-bench-gpu
  RUNTIME_OUTPUT_DIRECTORY ${OPREG_BIN_DIR} INSTALL_RPATH ${rpath})

# The cpu plugin is left out, since it needs OpenMP's library.
set(plugins operations reference composite portable cuda)
if(TARGET cublas)
  list(APPEND plugins cublas)
endif()
add_custom_target(gpu_bundle)
add_dependencies(gpu_bundle opreg_cli opreg_bench_gpu ${plugins})

set(only COMPONENT bundle EXCLUDE_FROM_ALL)
install(TARGETS opreg_cli opreg_bench_gpu RUNTIME ${only})
install(TARGETS opreg_shared LIBRARY ${only} NAMELINK_SKIP)
install(TARGETS ${plugins} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/opreg/plugins ${only})
install(PROGRAMS run.sh DESTINATION . ${only})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION . ${only})
