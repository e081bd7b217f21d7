# CPack reads this before it makes each package.
if(NOT EXISTS "${CPACK_TENON_BUILD}/libexec/tenon/toolchain/identity")
  message(FATAL_ERROR "A package bundles the zig toolchain, which scripts/package sets up.")
endif()

# CPack's own search for dependencies would start `file` on each of the toolchain's 20,000 files. The
# toolchain needs only a libc older than Tenon's, so our own programs decide.
if(CPACK_GENERATOR STREQUAL "DEB")
  file(GLOB programs "${CPACK_TENON_BUILD}/bin/tenon" "${CPACK_TENON_BUILD}/libexec/tenon/tenon-*")
  set(folder "${CPACK_TENON_BUILD}/shlibdeps")
  file(WRITE "${folder}/debian/control" "")
  execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${programs}
    WORKING_DIRECTORY "${folder}"
    OUTPUT_VARIABLE depends
    OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}")
endif()
