// How many threads a piece of work should take.
#ifndef MERE_BASE_THREADS_H
#define MERE_BASE_THREADS_H

#include "mere.h"

// At least 1, and exactly 1 inside a parallel region or when the work would not repay waking more.
int mere_workers_for(double multiply_adds);

#endif
