// Errors, progress, threads and arrays: what every other part of mere uses.
#ifndef MERE_BASE_H
#define MERE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MERE_API __attribute__((visibility("default")))

// After any status but MERE_OK, the model and the state of the call are as they were.
typedef enum {
    MERE_OK,
    MERE_EINVAL,      // a bad argument, option, value or file content
    MERE_ENOMEM,      // too little memory
    MERE_ENUMERIC,    // a computation diverged or had no solution
    MERE_EIO,         // a file could not be read or written
    MERE_ECANCELLED,  // the progress callback asked to stop
    MERE_EWORSE,      // the result falls short of the original, and `force` was not set
} mere_status;

// Describes this thread's latest failure. The text lasts until the thread fails again.
MERE_API const char *mere_last_error(void);

MERE_API const char *mere_version(void);

// Long calls report on the calling thread, with a fraction from 0 to 1 within the named stage.
// Returning false cancels the call. Wherever a call takes one, NULL is allowed.
typedef struct {
    bool (*report)(void *context, const char *stage, double fraction);
    void *context;
} mere_progress;

// Sets how many threads the calling thread's later calls may use; 0 means one for each core, within
// any CPU quota. OpenMP's limits and ulimit -v may allow fewer, and mere_threads tells how many.
MERE_API void mere_set_threads(size_t count);
MERE_API size_t mere_threads(void);

// A model computes in one of the first two. The integers are for export.
typedef enum { MERE_F64, MERE_F32, MERE_I16, MERE_I8 } mere_precision;

// Names the vector instructions that new models use: "baseline", "avx2" or "avx512". It is the best
// that the processor has, unless the environment variable MERE_ISA names a lesser one.
MERE_API const char *mere_instruction_set(void);

// A matrix in someone else's memory. It is dense and row-major when `starts` is NULL. Otherwise row
// i holds values[k] in column columns[k], for starts[i] <= k < starts[i + 1].
typedef struct {
    size_t rows, cols;
    const double *values;
    const size_t *starts;
    const uint32_t *columns;
} mere_array;

// One time series, row-major, a row for each step. NaN marks a missing value.
typedef struct {
    size_t rows;
    const double *inputs;   // rows x the model's inputs
    const double *targets;  // rows x the model's outputs; NULL where the call needs none
} mere_series;

#endif
