find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBGIT2 REQUIRED IMPORTED_TARGET libgit2>=1.5)

tenon_helper(tenon-fetch
  SOURCES
    attempts.cc
    checkout.cc
    download.cc
    git_command.cc
    git_failure.cc
    git_remote.cc
    git_source.cc
    http.cc
    logins.cc
    main.cc
    progress.cc
    repository.cc
    settings.cc
    submodules.cc
    url.cc
  LINKS tenon_cache tenon_net PkgConfig::LIBGIT2)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-fetch PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
