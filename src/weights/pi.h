// The digits of pi, as a source of signs that needs no seed.
#ifndef MERE_WEIGHTS_PI_H
#define MERE_WEIGHTS_PI_H

#include "base/error.h"

enum { MERE_MOST_PI_DIGITS = 100000 };  // the time grows with their square: seconds at the limit

// Tells which of `count` decimal places are odd. Place 1 holds the 1 of 3.14.
mere_status mere_odd_digits_of_pi(size_t first_place, size_t count, bool *odd);

#endif
