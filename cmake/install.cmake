# What `cmake --install` and the packages hold. bin/ and libexec/ find each other under any prefix, so their
# names are not GNUInstallDirs' to choose.
get_property(helpers GLOBAL PROPERTY TENON_HELPERS)
install(TARGETS tenon RUNTIME DESTINATION bin)
install(TARGETS ${helpers} RUNTIME DESTINATION libexec/tenon)
install(DIRECTORY project/script/standard/ DESTINATION libexec/tenon/rules)
install(DIRECTORY cli/gdb/ DESTINATION libexec/tenon/gdb)
install(FILES cmake/debian/apparmor-profile DESTINATION share/tenon/apparmor RENAME tenon)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tenon)
install(DIRECTORY docs examples DESTINATION share/doc/tenon
  REGEX "/examples/(archives|[^/]+/(out|compile_commands.json))$" EXCLUDE)

install(CODE "
  set(tenon [[$<TARGET_FILE:tenon>]])
  set(runtimes [[${PROJECT_BINARY_DIR}/libexec/tenon/runtimes]])
  set(toolchain [[${PROJECT_BINARY_DIR}/libexec/tenon/toolchain]])")
install(SCRIPT cmake/install_rest.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Hermetic build tool for C and C++")
set(CPACK_PACKAGE_CONTACT "The Tenon project")
set(CPACK_PACKAGE_FILE_NAME "tenon-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Every step runs in a sandbox, and is cached by the content of what it read.\nThe zig toolchain is included.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/cmake/debian/postinst" "${PROJECT_SOURCE_DIR}/cmake/debian/prerm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, cmake (>= 3.24), git (>= 1:2.31), meson, ninja-build, pkgconf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, openssh-client")
# xz would take ten minutes over the toolchain.
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_TENON_BUILD "${PROJECT_BINARY_DIR}")
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/package.cmake")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
