// Names that other languages reserve or confuse, and declarations in an order that they cannot follow.
#include <stdarg.h>

typedef struct {
  float x, y;
} point;

typedef union {
  int whole;
  float real;
} number;

typedef struct {
  union {
    int whole;
    struct {
      short low, high;
    };
  };
  int last;
} tagged;

typedef int step(int);
typedef int matrix[2][2];
typedef void nothing;

typedef struct node_s node;
typedef node* link;
typedef void (*by_value)(node);
struct node_s {
  link next;
  node* previous;
  by_value visit;
  struct later* later;
  matrix* grid;
};
struct later {
  node first;
  enum { RED, GREEN } colour;
  struct {
    char c;
  } inner[2];
};

struct names {
  point point;
  point other;
  void* pointer;
  void* again;
  step* first;
  int cdecl, name, private, end, End, lambda, alignof, init, _fields_, __class__, api, cint32, a$b;
  void (*second)(const char*, ...);
  int platform;
};

struct flags {
  unsigned on : 1;
};
struct holder {
  struct flags flags;
};
void take_holder(struct holder holder);
void point_at_holder(struct holder* holder);

struct total {
  int value;
};
#define Pointer 1
#define Ppoint 2
#define None 3
#define object 4
#define _c 5
#define __name__ 6
#define API 7
enum { getattr, globals, ImportError };

extern int counter;
extern const char title[];
extern step* hook;

point swap(point point);
int unwrap(number unwrap);
int apply(step function, int result);
int sum(int count, ...);
int renamed(void) __asm__("real$name");
int total(const tagged* self);
int in(int out);
int in_(void);
int read_counter();
int function(void);
int Function(void);
step never_defined;
nothing unnamed(int, int p0, point*, point point, matrix, nothing*, va_list* list);
int with_list(va_list list);
long double precise(long double);
long retyped(long) __asm__("real$name");

typedef struct {
  float cells[2][2];
} small_grid;
typedef struct {
  float cells[4][4];
} large_grid;
float small_corner(small_grid grid);
float large_corner(large_grid grid);
