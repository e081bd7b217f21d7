find_package(Protobuf REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET grpc++)

# Generated code suits only the runtime of its own protoc, so it is made here and not kept.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
add_custom_command(
  OUTPUT "${generated}/reapi.pb.cc" "${generated}/reapi.pb.h"
  COMMAND protobuf::protoc "--cpp_out=${generated}" "--proto_path=${CMAKE_CURRENT_SOURCE_DIR}" reapi.proto
  DEPENDS reapi.proto
  VERBATIM)
add_custom_target(tenon_generated_headers DEPENDS "${generated}/reapi.pb.h")

add_library(tenon_reapi STATIC "${generated}/reapi.pb.cc")
add_dependencies(tenon_reapi tenon_generated_headers)
target_include_directories(tenon_reapi SYSTEM PUBLIC "${generated}")
target_link_libraries(tenon_reapi PUBLIC protobuf::libprotobuf-lite)
target_compile_options(tenon_reapi PRIVATE -O0 -w)

# gRPC brings the shared C++ library, and a process must not hold two.
get_directory_property(link_options LINK_OPTIONS)
list(REMOVE_ITEM link_options -static-libstdc++ -static-libgcc)
set_directory_properties(PROPERTIES LINK_OPTIONS "${link_options}")

tenon_helper(tenon-remote
  SOURCES
    blobs.cc
    endpoint.cc
    entries.cc
    executor.cc
    grpc_call.cc
    grpc_server.cc
    health.cc
    http_pool.cc
    http_server.cc
    input_tree.cc
    main.cc
    outcome.cc
    server.cc
    service.cc
    threads.cc
  LINKS tenon_remote tenon_net tenon_reapi PkgConfig::GRPC Threads::Threads)
# Its time goes to the network and to its libraries, so more would only slow Tenon's own build.
target_compile_options(tenon-remote PRIVATE -O1)
