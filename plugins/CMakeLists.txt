# Backends come first, since a wrapper of a vendor's library is built only along with its backend.
file(GLOB plugins CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(PREPEND plugins cuda/CMakeLists.txt hip/CMakeLists.txt)
list(REMOVE_DUPLICATES plugins)
foreach(plugin IN LISTS plugins)
  cmake_path(GET plugin PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
