tenon_layer(cli
  SOURCES
    audit.cc
    bindgen.cc
    build.cc
    builder.cc
    cache.cc
    completions.cc
    console.cc
    debug.cc
    dist.cc
    doctor.cc
    explain.cc
    grammar.cc
    graph.cc
    init.cc
    install.cc
    junit.cc
    launch.cc
    man_page.cc
    options.cc
    progress.cc
    project.cc
    reference.cc
    report.cc
    report_file.cc
    running.cc
    session.cc
    signals.cc
    sources.cc
    standard_output.cc
    star.cc
    supervised.cc
    syntax.cc
    tested.cc
    verify.cc
    watch.cc
    watcher.cc
  USES audit PRIVATE Boost::headers CLI11::CLI11)

add_executable(tenon main.cc)
target_link_libraries(tenon PRIVATE tenon_cli)
set_target_properties(tenon PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
get_property(helpers GLOBAL PROPERTY TENON_HELPERS)
add_dependencies(tenon ${helpers})

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/gdb" "${PROJECT_BINARY_DIR}/libexec/tenon/gdb" SYMBOLIC)
