// Compiled into a sanitized build's programs, since tests and sandboxes pass on no environment. A finding
// ends the program with a status that no test expects. The search for leaks needs ptrace, which no step may
// use.

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming)
#ifdef TENON_FINDS_LEAKS
extern "C" const char* __asan_default_options() { return "exitcode=99"; }
#else
extern "C" const char* __asan_default_options() { return "exitcode=99:detect_leaks=0"; }
#endif
extern "C" const char* __ubsan_default_options() { return "exitcode=99:print_stacktrace=1"; }
extern "C" const char* __tsan_default_options() { return "exitcode=99:halt_on_error=1:atexit_sleep_ms=0"; }
// gRPC is not instrumented, so TSan sees its calls into libc, and those that it has OpenSSL make, but not its
// locks.
extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libabsl_graphcycles_internal.so\n"
         "called_from_lib:libabsl_synchronization.so\n"
         "called_from_lib:libcrypto.so\n"
         "called_from_lib:libgpr.so\n"
         "called_from_lib:libgrpc.so\n"
         "called_from_lib:libgrpc++.so\n"
         "called_from_lib:libssl.so\n"
         "race:libabsl_\n"
         "race:libgrpc\n";
}

// With libstdc++ linked statically, ASan would not hear of a throw from code that is not instrumented, and
// would go on guarding the frames that it unwinds.
extern "C" [[gnu::weak]] void __asan_handle_no_return();
extern "C" [[noreturn]] void __real___cxa_throw(void* object, void* type, void (*destroy)(void*));
extern "C" [[noreturn]] void __wrap___cxa_throw(void* object, void* type, void (*destroy)(void*)) {
  if (__asan_handle_no_return != nullptr) __asan_handle_no_return();
  __real___cxa_throw(object, type, destroy);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming)
