// Runs complete code in the library, through the same routines that export copies.
#ifndef MERE_EXPORT_MACHINE_H
#define MERE_EXPORT_MACHINE_H

#include "data/split.h"
#include "export/code.h"

typedef struct mere_machine mere_machine;

typedef struct {
    // Is shown each row that has a target and counts, with the outputs in the data's units.
    void (*row)(void *context, const mere_machine *machine, const double *targets,
                const double *outputs);

    // Is shown each call once it is made, with the slice of its first argument. May be NULL.
    void (*call)(void *context, size_t operation, const float *written);
    void *context;
    const mere_progress *progress;
    size_t every;  // of so many series only the first is run; 0 for all
} mere_watcher;

// Runs each series from rest, in single precision or integers.
mere_status mere_code_run(const mere_code *code, const mere_rows *rows,
                          const mere_watcher *watcher);

// A value of an array of reals, outside any loop.
double mere_machine_value(const mere_machine *machine, mere_slice slice, size_t index);

// How many series to pass over for each one run, so that a run takes about a second at most.
size_t mere_code_sampling(const mere_code *code, const mere_rows *rows);

#endif
