# `cmake --build build --target package` makes a .deb, which puts the plugin where opreg looks for it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME NEW_PACKAGE)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "A plugin for opreg, the operator registry.")
set(CPACK_PACKAGE_CONTACT "The makers of NEW_NAME") # Put your name and e-mail address here.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)             # And here, what else the plugin needs, with commas between.
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
