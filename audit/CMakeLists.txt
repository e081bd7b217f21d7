tenon_layer(audit
  SOURCES
    model.cc
  USES rules PRIVATE nlohmann_json::nlohmann_json)
