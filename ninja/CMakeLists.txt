tenon_layer(ninja
  SOURCES
    dyndep.cc
    graph.cc
    limits.cc
    parser.cc
    scanner.cc
  USES base)
