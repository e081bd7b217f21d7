tenon_layer(actions
  SOURCES
    archive/archive.cc
    bind/bind.cc
    compile/command.cc
    compile/compile.cc
    compile/messages.cc
    compile/precompile.cc
    compile/profile_flags.cc
    compile/side_files.cc
    coverage/coverage.cc
    fetch/fetch.cc
    generate/generate.cc
    helper.cc
    link/binary.cc
    link/faults.cc
    link/formats/elf.cc
    link/formats/mach_o.cc
    link/formats/pe.cc
    link/formats/wasm.cc
    link/link.cc
    link/map.cc
    link/map/gnu_ld.cc
    link/map/layout.cc
    link/map/ld64.cc
    link/map/lld_coff.cc
    link/map/lld_elf.cc
    link/map/wasm_ld.cc
    link/side_files.cc
    patch/patch.cc
    path_flags.cc
    pkg_config/pkg_config.cc
    registry.cc
    response_file.cc
    run/c_env.cc
    test/runner.cc
    test/test.cc
    toolchain/host.cc
    toolchain/host_files.cc
    toolchain/link_line.cc
    toolchain/lld.cc
    toolchain/platform.cc
    toolchain/toolchain.cc
    toolchain/zig.cc
    unpack/unpack.cc
    verify/verify.cc
  USES engine PRIVATE ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)

tenon_helper(tenon-runtime SOURCES toolchain/runtime_main.cc LINKS tenon_actions)
tenon_helper(tenon-verify SOURCES verify/main.cc LINKS tenon_base)

add_subdirectory(fetch/program)
add_subdirectory(generate/program)
add_subdirectory(patch/program)
add_subdirectory(unpack/program)
add_subdirectory(bind/program)
