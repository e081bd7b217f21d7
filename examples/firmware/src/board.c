// The start code, and a console through Arm's semihosting.
#include "board.h"

#include <stdint.h>
#include <string.h>

extern char stack_top[], data_in_flash[], data_start[], data_end[], zeros_start[], zeros_end[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);
int main(void);

enum { write_text = 0x04, stop = 0x18, ended_well = 0x20026, ended_badly = 0x20023 };

static void ask_debugger(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char* text) { ask_debugger(write_text, (uintptr_t)text); }

void on_reset(void) {
  memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(zeros_start, 0, (uintptr_t)zeros_end - (uintptr_t)zeros_start);
  for (void (**constructor)(void) = constructors_start; constructor != constructors_end; ++constructor)
    (*constructor)();
  ask_debugger(stop, main() == 0 ? ended_well : ended_badly);
}

static void on_fault(void) {
  board_print("fault\n");
  ask_debugger(stop, ended_badly);
}

__attribute__((section(".vectors"), used)) static const struct {
  char* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {on_reset, on_fault, on_fault}};
