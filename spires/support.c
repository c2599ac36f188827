// Errors, arrays and seeds.
#include "reservoir.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

static _Thread_local char message[512];

const char *spires_last_error(void) {
    return message;
}

void spires_set_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

spires_status spires_status_of(mere_status status) {
    if (status == MERE_OK) {
        return SPIRES_OK;
    }
    spires_set_error("%s", mere_last_error());
    return status == MERE_EINVAL   ? SPIRES_ERR_INVALID_ARG
           : status == MERE_ENOMEM ? SPIRES_ERR_ALLOC
                                   : SPIRES_ERR_INTERNAL;
}

double *spires_doubles(size_t rows, size_t cols) {
    const bool possible = rows <= PTRDIFF_MAX / sizeof(double) / cols;
    double *values = possible ? calloc(rows ? rows * cols : 1, sizeof *values) : NULL;
    if (!values) {
        spires_set_error("out of memory for %zu x %zu values", rows, cols);
    }
    return values;
}

spires_status spires_check_finite(const char *name, const double *values, size_t rows,
                                  size_t cols) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t col = 0; col < cols; col++, values++) {
            if (!isfinite(*values)) {
                return refuse("%s: row %zu, column %zu, is %g", name, row, col, *values);
            }
        }
    }
    return SPIRES_OK;
}

uint64_t spires_random_seed(void) {
    uint64_t seed = 0;
    if (getentropy(&seed, sizeof seed) == 0) {
        return seed;
    }
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
