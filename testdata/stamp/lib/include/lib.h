const char* lib_file(void);
