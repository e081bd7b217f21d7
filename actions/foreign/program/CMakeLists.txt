tenon_helper(tenon-foreign SOURCES fronts.cc installer.cc main.cc test_runner.cc LINKS tenon_actions)
