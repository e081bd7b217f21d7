int ffi(void);
