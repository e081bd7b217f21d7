tenon_layer(audit
  SOURCES
    context.cc
    lineage.cc
    model.cc
    places.cc
    subject.cc
    timeline.cc
  USES rules PRIVATE nlohmann_json::nlohmann_json)
