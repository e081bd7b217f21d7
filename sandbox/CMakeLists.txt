tenon_layer(sandbox
  SOURCES
    descendants.cc
    file_broker.cc
    filter.cc
    interpreter.cc
    interruption.cc
    keeper_process.cc
    layers.cc
    layout.cc
    noexec.cc
    notifications.cc
    observer.cc
    observer_staged.cc
    open_files.cc
    processes.cc
    protocol.cc
    sandbox.cc
    signal_guard.cc
    slot.cc
    socket_broker.cc
    staging.cc
    tracee.cc
    tracer.cc
    view.cc
    work_folder_link.cc
  USES cache)

tenon_helper(tenon-keeper
  SOURCES
    keeper/filter_program.cc
    keeper/landlock.cc
    keeper/launch.cc
    keeper/main.cc
    keeper/namespaces.cc
  LINKS tenon_sandbox)
