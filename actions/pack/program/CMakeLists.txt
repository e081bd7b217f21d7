tenon_helper(tenon-pack SOURCES main.cc LINKS tenon_base LibArchive::LibArchive)
