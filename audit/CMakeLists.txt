tenon_layer(audit
  SOURCES
    context.cc
    diff.cc
    graph.cc
    inspect.cc
    json.cc
    lineage.cc
    model.cc
    objects.cc
    places.cc
    questions.cc
    reproduction.cc
    subject.cc
    text.cc
    timeline.cc
    why.cc
  USES rules PRIVATE nlohmann_json::nlohmann_json)
