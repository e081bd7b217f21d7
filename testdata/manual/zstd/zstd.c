int zstd(void) { return 1; }
