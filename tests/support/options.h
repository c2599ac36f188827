// For tests that run over every type in a table.
#ifndef TESTS_SUPPORT_OPTIONS_H
#define TESTS_SUPPORT_OPTIONS_H

#include "support/check.h"

// Moves one option of a spec a little way from its present value.
void nudge_option(mere_spec *spec, const mere_option *option);

#endif
