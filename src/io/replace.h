// What exported files are known by.
#ifndef MERE_IO_REPLACE_H
#define MERE_IO_REPLACE_H

#include "internal/files.h"

// The first line goes on so after "// NAME". They must not change, or a later release would take
// an earlier one's export for a user's own code.
#define MERE_SOURCE_SIGNATURE ": the weights and the step, written by mere"
#define MERE_HEADER_SIGNATURE ": a reservoir model, written by mere"

#endif
