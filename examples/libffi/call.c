// Calls a function whose signature is described at run time.

#include <ffi.h>
#include <stdio.h>

static double scale(int count, double factor) { return count * factor; }

int main(void) {
  ffi_type* types[] = {&ffi_type_sint, &ffi_type_double};
  ffi_cif signature;
  if (ffi_prep_cif(&signature, FFI_DEFAULT_ABI, 2, &ffi_type_double, types) != FFI_OK) return 1;

  int count = 12;
  double factor = 3.5;
  void* arguments[] = {&count, &factor};
  double result = 0;
  ffi_call(&signature, FFI_FN(scale), &result, arguments);
  printf("scale(%d, %g) = %g\n", count, factor, result);
  return 0;
}
