tenon_layer(cache
  SOURCES
    settings.cc
    store.cc
    tree.cc
    upkeep.cc
  USES base)

add_subdirectory(remote)
