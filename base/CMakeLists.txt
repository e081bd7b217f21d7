tenon_layer(base
  SOURCES
    base64.cc
    bytes.cc
    codes.cc
    diagnostic.cc
    digest.cc
    file.cc
    filesystem.cc
    fmt_library.cc
    git_environment.cc
    glob.cc
    helper_main.cc
    installation.cc
    json.cc
    path.cc
    printable.cc
    process.cc
    snapshot.cc
    stamp.cc
    text.cc
    url.cc
  PRIVATE Boost::filesystem OpenSSL::Crypto ${XXHASH_LIBRARY} nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(tenon_base SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
set_source_files_properties(fmt_library.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
