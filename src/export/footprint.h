// The memory and the work that complete code takes on a microcontroller.
#ifndef MERE_EXPORT_FOOTPRINT_H
#define MERE_EXPORT_FOOTPRINT_H

#include "export/code.h"

// With `avr` the code counts as for that processor, and otherwise as for a Cortex-M.
mere_status mere_code_footprint(const mere_code *code, bool avr, mere_footprint *footprint);

#endif
