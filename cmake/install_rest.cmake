# Runs at install time, for what does not exist when CMake configures: the toolchain, and what `tenon` prints.
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

function(install_printed path)
  get_filename_component(folder "${path}" DIRECTORY)
  file(INSTALL FILES "" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" TYPE DIRECTORY)
  execute_process(COMMAND "${tenon}" ${ARGN} OUTPUT_FILE "${prefix}/${path}" COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD "${prefix}/${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/${path}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

# Debian's zsh reads site-functions only under /usr/local.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX MATCHES "(^|/DEB/[^/]+)/usr$")
  set(zsh_folder vendor-completions)
endif()

install_printed(share/man/man1/tenon.1 man)
install_printed(share/bash-completion/completions/tenon completions bash)
install_printed(share/zsh/${zsh_folder}/_tenon completions zsh)
install_printed(share/fish/vendor_completions.d/tenon.fish completions fish)
install_printed(share/tenon/tenon.schema.json schema)

if(EXISTS "${toolchain}/identity")
  # Its identity vouches for the whole tree, so nothing of an earlier one may stay.
  file(REMOVE_RECURSE "${prefix}/libexec/tenon/toolchain")
  file(REAL_PATH "${toolchain}" toolchain)
  message(STATUS "Installing: ${prefix}/libexec/tenon/toolchain")
  file(INSTALL "${toolchain}/" DESTINATION "${CMAKE_INSTALL_PREFIX}/libexec/tenon/toolchain"
    USE_SOURCE_PERMISSIONS MESSAGE_NEVER)
  # scripts/package makes them.
  file(REMOVE_RECURSE "${prefix}/libexec/tenon/runtimes")
  if(EXISTS "${runtimes}")
    file(INSTALL "${runtimes}" DESTINATION "${CMAKE_INSTALL_PREFIX}/libexec/tenon" MESSAGE_NEVER)
  endif()
else()
  message(WARNING "There is no zig toolchain to install, so only `--toolchain host` will work. "
    "scripts/quickstart sets one up.")
endif()
