#pragma once

// Prints on the debugger's console, which is qemu's here.
void board_print(const char* text);
