# Only helpers link this, since `tenon` must not load libcurl.
find_package(CURL 7.85 REQUIRED)
tenon_layer(net SOURCES http.cc netrc.cc url.cc USES base)
target_link_libraries(tenon_net PUBLIC CURL::libcurl)
