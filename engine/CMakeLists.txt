tenon_layer(engine
  SOURCES
    action.cc
    action_cache.cc
    engine.cc
    executor.cc
    inputs.cc
    keys.cc
    outputs.cc
    publisher.cc
    reads.cc
    result.cc
    scheduler.cc
    source_tree.cc
    state.cc
    views.cc
  USES sandbox)
