// What the calls that fit a model have in common.
#ifndef MERE_PYTHON_TRAIN_H
#define MERE_PYTHON_TRAIN_H

#include "engine.h"

typedef struct {
    engine *engine;
    series_list data;
    mere_fit_options options;
    call call;
} fitting;

// Begins a call on (engine, inputs, targets, warmup, last_only, progress).
bool begin_fitting(fitting *fit, PyObject *args, call_access access);
bool end_fitting(fitting *fit, mere_status status);

// Takes over sums, which may be NULL: they become the engine's if its fit succeeded.
mere_status keep_sums(engine *self, mere_status status, mere_sums *sums);

// What partial_fit does with a readout that learns online.
mere_status learn_further(const fitting *fit);

// In partial_fit, one series goes on from the engine's state, and several each start from rest.
static inline bool goes_on(const fitting *fit) {
    return fit->data.count == 1 && !fit->options.last_only;
}

#endif
