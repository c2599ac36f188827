// shrink with a budget of memory.
#ifndef CLI_SHARED_BUDGET_H
#define CLI_SHARED_BUDGET_H

#include "support/options.h"

extern const option budget_options[];

bool has_budget(const arguments *given);
bool shrink_to_budget(const arguments *given);

#endif
