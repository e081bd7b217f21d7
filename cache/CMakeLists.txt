tenon_layer(cache
  SOURCES
    mark.cc
    settings.cc
    store.cc
    tree.cc
    upkeep.cc
  USES base)

