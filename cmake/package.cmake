# `cpack` makes a .deb. It is offered only for a build that runs on any processor of its architecture.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Starling developers")
set(CPACK_PACKAGE_DESCRIPTION "A header-only C++20 library and its command-line program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4), libboost-dev (>= 1.74)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nats-server, openmpi-bin, libopenmpi-dev, libnats-dev, libssl-dev, libboinc-app-dev")
include(CPack)
