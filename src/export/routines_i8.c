// The routines for 8-bit weights.
#include "export/routines.h"

#define DROPPED 0
#define LIST mere_i8_routines
#include "export/routines_integer.h"
