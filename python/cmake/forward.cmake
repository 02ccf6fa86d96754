# Lets find_package(opreg) succeed wherever the Python environment's bin is on PATH, or the environment is a prefix.
foreach(file opregConfig.cmake opregConfigVersion.cmake)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/forward.cmake.in forward/${file} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/forward/${file} DESTINATION ${SKBUILD_DATA_DIR}/share/cmake/opreg
    COMPONENT python)
endforeach()
