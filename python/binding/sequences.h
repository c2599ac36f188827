// Whole sequences and their labels or values, as the library takes them.
#ifndef MERE_PYTHON_SEQUENCES_H
#define MERE_PYTHON_SEQUENCES_H

#include "engine.h"

typedef struct {
    series_list list;
    const char **labels;
    mere_data data;
} sequences;

// `answers` are a tuple of labels, a matrix of values, or None. After success, release them.
bool read_sequences(PyObject *inputs, PyObject *answers, sequences *given);
void sequences_release(sequences *given);

#endif
