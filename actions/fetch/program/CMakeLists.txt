find_package(CURL 7.85 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBGIT2 REQUIRED IMPORTED_TARGET libgit2>=1.5)

tenon_helper(tenon-fetch
  SOURCES
    attempts.cc
    checkout.cc
    child.cc
    download.cc
    git_config.cc
    git_source.cc
    http.cc
    http_channel.cc
    logins.cc
    main.cc
    remote.cc
    repository.cc
    settings.cc
    ssh_channel.cc
    submodules.cc
    url.cc
  LINKS tenon_cache CURL::libcurl PkgConfig::LIBGIT2)
# It includes its own headers as the layer would, without waiting for the layer's library.
target_include_directories(tenon-fetch PRIVATE "${PROJECT_BINARY_DIR}/include/actions")
