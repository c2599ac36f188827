// Allocation for a program that has nothing better to do without memory than to say so and end.
// Nothing here returns NULL, and all of it is released with free().
#ifndef CLI_SUPPORT_MEMORY_H
#define CLI_SUPPORT_MEMORY_H

#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void out_of_memory(double bytes);

NEVER_NULL void *allocate(size_t count, size_t size);  // zeroed
NEVER_NULL void *resize(void *items, size_t count, size_t size);

// Makes room for `needed` items, at least doubling *capacity when it has to grow.
NEVER_NULL void *reserve(void *items, size_t *capacity, size_t needed, size_t size);

NEVER_NULL char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
