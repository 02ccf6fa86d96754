# Installs the headers, the portable text, the manual, the completions, the CMake package and the pkg-config files. Every path in them is relative.
include(CMakePackageConfigHelpers)

install(TARGETS opreg_headers opreg_shared opreg_static opreg_files opreg_declc opreg_cli opreg_launch EXPORT opreg)
install(DIRECTORY include/opreg TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/include/opreg/ops.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/opreg)
install(DIRECTORY kernels DESTINATION ${kit_dir} PATTERN *.cmake EXCLUDE REGEX "/host/inquiry\\.[ch]$" EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/kernels/launchers.h ${PROJECT_BINARY_DIR}/kernels/statistic_kernels.h
  ${PROJECT_BINARY_DIR}/kernels/statistics.inc DESTINATION ${kit_dir}/kernels/host)
install(FILES LICENSE README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN man EXCLUDE)
install(DIRECTORY docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES tools/cli/completions/bash.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME opreg)
install(FILES tools/cli/completions/zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _opreg)
install(FILES tools/cli/completions/fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME opreg.fish)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/opreg)
install(EXPORT opreg NAMESPACE opreg:: FILE opregTargets.cmake DESTINATION ${package_dir})
file(RELATIVE_PATH package_to_kit ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/opreg ${CMAKE_INSTALL_FULL_DATADIR}/opreg)
configure_file(cmake/opregConfig.cmake.in package/opregConfig.cmake @ONLY)
write_basic_package_version_file(package/opregConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/OpregPlugin.cmake cmake/OpregPortable.cmake cmake/OpregEmbed.cmake cmake/portable.c.in
  cmake/portable.h.in ${PROJECT_BINARY_DIR}/package/opregConfig.cmake ${PROJECT_BINARY_DIR}/package/opregConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH lib_to_kit ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/opreg)
configure_file(cmake/opreg.pc.in package/opreg.pc @ONLY)
configure_file(cmake/opreg-files.pc.in package/opreg-files.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/opreg.pc ${PROJECT_BINARY_DIR}/package/opreg-files.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
