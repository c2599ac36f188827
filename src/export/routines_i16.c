// The routines for 16-bit weights.
#include "export/routines.h"

#define DROPPED MERE_DROPPED_IN_I16
#define LIST mere_i16_routines
#include "export/routines_integer.h"
