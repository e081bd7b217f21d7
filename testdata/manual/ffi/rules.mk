libffi.a: $(srcdir)/ffi.c
	$(CC) $(CFLAGS) -c $< -o ffi.o
	$(AR) rcs $@ ffi.o

install: libffi.a
	install -D libffi.a $(DESTDIR)$(prefix)/lib/libffi.a
	install -D $(srcdir)/ffi.h $(DESTDIR)$(prefix)/include/ffi.h
