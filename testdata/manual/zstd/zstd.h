int zstd(void);
