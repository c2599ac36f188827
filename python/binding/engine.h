// An engine is a built model with the state of one stream: the inside of a mere.Model.
#ifndef MERE_PYTHON_ENGINE_H
#define MERE_PYTHON_ENGINE_H

#include "arrays.h"
#include "call.h"

typedef struct {
    // Use these only between call_begin or call_enter on `calls`, and call_end.
    mere_model *model;
    mere_state *state;
    mere_sums *sums;  // of the rows so far, if it was fitted in parts; otherwise NULL

    call_queue calls;
    size_t inputs, features, outputs;  // fixed: a call that changes them makes a new engine
    bool long_steps;                   // other threads should run during a step
} engine;

// Ends a call that makes a model, which it takes over.
PyObject *end_with_engine(call *c, mere_status status, mere_model *model);

// The same for a model with its state, which may be NULL for rest.
PyObject *end_with_stream(call *c, mere_status status, mere_model *model, mere_state *state);

// A converter for "O&" that gives an engine *.
int as_engine(PyObject *object, void *result);

// As series_from_python, and checks the widths against the engine's.
bool series_for(const engine *self, PyObject *inputs, PyObject *targets, bool last_only,
                series_list *list);

#endif
