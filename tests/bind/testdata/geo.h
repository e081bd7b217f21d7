// One of each kind of declaration, for the golden files.
#ifndef GEO_H
#define GEO_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GEO_CAP 8
#define GEO_MASK 0xffffffffu
#define GEO_SCALE 1.5f
#define GEO_NAME "geo \"2\""
#define GEO_SQ(x) ((x) * (x))

typedef struct Pt {
  int x;
  int y;
} Pt;

union Any {
  int whole;
  float real;
};

typedef enum { GEO_LEFT = -1, GEO_RIGHT = 1 } Side;
typedef struct Canvas Canvas;
typedef const char* string;
typedef bool (*Visitor)(const Pt* at, void* data);
typedef void (*Logger)(const char* format, ...);

typedef struct Shape {
  struct Shape* next;
  Pt corners[4];
  double matrix[2][3];
  Visitor visit;
  Side side;
  uint8_t type;
} Shape;

struct Tagged {
  int tag;
  union Any value;
};

struct Style {
  unsigned bold : 1;
};

extern int geo_count;

int geo_norm(const Pt* p);
Pt geo_add(Pt a, Pt b);
Canvas* geo_open(string name, size_t size, long);
void geo_walk(Canvas* in, Visitor visit, int (*order)(int, int), const float weights[3]);
void geo_tag(struct Tagged* tagged);
int geo_print(const char* format, ...);
int geo_vprint(const char* format, va_list arguments);
long double geo_area(const Shape* shape);
int geo_version(void) __asm__("geo_version_2");
void let(void);

static inline int geo_twice(int x) { return 2 * x; }

#endif
