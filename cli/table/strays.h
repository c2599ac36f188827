// Values that are numbers, but hardly measurements.
#ifndef CLI_TABLE_STRAYS_H
#define CLI_TABLE_STRAYS_H

#include <stdbool.h>
#include <stddef.h>

// Whether the least or the greatest value looks like a mark for gaps, as -200 and 999.9 do, or like
// a glitch that would swamp a least-squares fit.
bool find_stray(const double *values, size_t count, double *stray);

#endif
