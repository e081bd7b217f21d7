tenon_layer(cli
  SOURCES
    audit.cc
    bindgen.cc
    build.cc
    builder.cc
    cache.cc
    console.cc
    doctor.cc
    explain.cc
    graph.cc
    options.cc
    progress.cc
    project.cc
    remote.cc
    report.cc
    session.cc
    signals.cc
    sources.cc
    star.cc
    verify.cc
  USES audit PRIVATE CLI11::CLI11)
set_source_files_properties(options.cc PROPERTIES COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")

add_executable(tenon main.cc)
target_link_libraries(tenon PRIVATE tenon_cli)
set_target_properties(tenon PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
get_property(helpers GLOBAL PROPERTY TENON_HELPERS)
add_dependencies(tenon ${helpers})
