tenon_layer(remote
  SOURCES
    claims.cc
    client.cc
    git_ignored.cc
    helper_link.cc
    input_root.cc
    observer_protocol.cc
    trust.cc
    wire.cc
  USES sandbox PRIVATE Threads::Threads)

tenon_helper(tenon-observe
  SOURCES observer/main.cc ../sandbox/keeper/filter_program.cc
  LINKS tenon_remote)
target_link_options(tenon-observe PRIVATE -static -s LINKER:--gc-sections)

add_subdirectory(program)
