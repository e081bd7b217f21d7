#include "log.h"

int main(void) {
  log_error("on purpose");
  return log_error_count() == 1 ? 0 : 1;
}
