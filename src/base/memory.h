// Checked allocation and size arithmetic. All memory from here is released with free().
#ifndef MERE_BASE_MEMORY_H
#define MERE_BASE_MEMORY_H

#include "base/error.h"
#include "internal/support.h"

#include <stdlib.h>

enum { MERE_CACHE_LINE = 64 };

// These return NULL, with the size needed in the error message, when memory is short.
void *mere_alloc(size_t count, size_t size);          // zeroed
void *mere_alloc_aligned(size_t count, size_t size);  // not zeroed; starts on a cache line
void *mere_clone(const void *items, size_t count, size_t size);
void *mere_resize(void *items, size_t count, size_t size);  // after a failure, they stay
char *mere_clone_text(const char *text);

// Saturates instead of wrapping, so that an absurd size is refused by the allocator.
static inline size_t mere_times(size_t a, size_t b) {
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t mere_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t mere_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t mere_divide_up(size_t a, size_t b) {
    return a / b + (a % b != 0);
}

static inline size_t mere_round_up(size_t a, size_t multiple) {
    return mere_times(mere_divide_up(a, multiple), multiple);
}

#define MERE_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#endif
