#include "api.h"

int counter;
const char title[] = "awkward";

point swap(point p) { return (point){p.y, p.x}; }
int unwrap(number n) { return n.whole; }
int apply(step function, int value) { return function ? function(value) : value; }
int renamed(void) { return 3; }
int total(const tagged* t) { return t->whole + t->last; }
int in(int out) { return out; }
int in_(void) { return 9; }
int read_counter(void) { return counter; }
int function(void) { return 1; }
int Function(void) { return 2; }
float large_corner(large_grid grid) { return grid.cells[3][3]; }

int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int all = 0;
  while (count-- > 0) all += va_arg(list, int);
  va_end(list);
  return all;
}
