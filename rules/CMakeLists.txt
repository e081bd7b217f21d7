tenon_layer(rules
  SOURCES
    bindings.cc
    compile_commands.cc
    component.cc
    coverage.cc
    flags.cc
    generated.cc
    include_help.cc
    install.cc
    link/library.cc
    link/link.cc
    link/link_help.cc
    link/other_cxx_library.cc
    link/pascal.cc
    link/prebuilt.cc
    link/programs.cc
    link/providers.cc
    link/side_files.cc
    lowering.cc
    manifest/document.cc
    manifest/edit.cc
    manifest/keys.cc
    manifest/native_table.cc
    manifest/parse.cc
    manifest/schema.cc
    manifest/source.cc
    manifest/toml_library.cc
    own_names.cc
    package.cc
    package_files.cc
    packages.cc
    plan.cc
    precompiled.cc
    profile.cc
    request.cc
    script/context.cc
    script/keys.cc
    script/run.cc
    script/script.cc
    search_folders.cc
    sources/distdir.cc
    sources/lock.cc
    sources/pins.cc
    sources/sources.cc
    stale_outputs.cc
    steps.cc
    system_headers.cc
    trees.cc
    units.cc
    unlisted_outputs.cc
    workspace.cc
  USES actions starlark PRIVATE nlohmann_json::nlohmann_json)
# It runs once, for a millisecond, and optimising its JSON would take a quarter of a minute.
set_source_files_properties(manifest/schema.cc PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(tenon_rules SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_compile_definitions(tenon_rules PRIVATE TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/tenon")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/standard" "${PROJECT_BINARY_DIR}/libexec/tenon/rules" SYMBOLIC)
