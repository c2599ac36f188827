// The order in which qsort puts doubles.
#ifndef MERE_BASE_ORDER_H
#define MERE_BASE_ORDER_H

static inline int mere_ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

#endif
