tenon_helper(tenon-module SOURCES main.cc outline.cc LINKS tenon_actions)
