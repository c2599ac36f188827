// Refuses, before any work, outputs that would cost a file.
#ifndef CLI_OUTPUT_CLASHES_H
#define CLI_OUTPUT_CLASHES_H

#include "support/options.h"
#include "support/text.h"

// Each must be writable, and be no input, no other output and no file of the user's own. The
// arguments must last as long as check_piped may be called.
bool check_outputs(const arguments *given);

// A pipe hides where its bytes come from, so this refuses them if an output file holds the same.
bool check_piped(span bytes);

#endif
