tenon_layer(project
  SOURCES
    configured_package.cc
    features.cc
    flags.cc
    foreign.cc
    manifest/dependencies.cc
    manifest/document.cc
    manifest/edit.cc
    manifest/features.cc
    manifest/foreign.cc
    manifest/keys.cc
    manifest/native_table.cc
    manifest/parse.cc
    manifest/schema.cc
    manifest/source.cc
    manifest/toml_library.cc
    manifest/toolchains.cc
    manifests.cc
    outputs/install.cc
    outputs/output_base.cc
    outputs/output_names.cc
    outputs/stale_outputs.cc
    outputs/unlisted_outputs.cc
    own_names.cc
    package_files.cc
    packages.cc
    plan.cc
    profile.cc
    project.cc
    repository.cc
    request.cc
    script/context.cc
    script/generate_commands.cc
    script/git.cc
    script/keys.cc
    script/manifest_checks.cc
    script/other_packages.cc
    script/script.cc
    selection.cc
    sources/distdir.cc
    sources/lock.cc
    sources/lock_state.cc
    sources/sources.cc
    started_programs.cc
    target.cc
    target_graph.cc
    toolchains.cc
    trees.cc
    user_config.cc
    uses.cc
    workspace.cc
  USES actions starlark PRIVATE nlohmann_json::nlohmann_json)
# It runs once, for a millisecond, and optimising its JSON would take a quarter of a minute.
set_source_files_properties(manifest/schema.cc PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(tenon_project SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_compile_definitions(tenon_project PRIVATE TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/tenon")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/script/standard" "${PROJECT_BINARY_DIR}/libexec/tenon/rules" SYMBOLIC)
