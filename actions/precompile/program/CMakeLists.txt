tenon_helper(tenon-index SOURCES main.cc LINKS tenon_actions)
