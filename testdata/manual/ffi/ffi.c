int ffi(void) { return 1; }
