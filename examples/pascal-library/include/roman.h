#pragma once

// Writes `number`, from 1 to 3999, as a Roman numeral. Gives 0 if it has none, or `size` is too small.
int roman_write(int number, char* text, int size);
