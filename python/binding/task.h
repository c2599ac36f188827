// The raw data and the scores of whole jobs.
#ifndef MERE_PYTHON_TASK_H
#define MERE_PYTHON_TASK_H

#include "engine.h"

// Targets of None are the inputs themselves.
mere_data data_of(const series_list *list);

PyObject *score_to_python(const mere_score *score);
const char *scored_name(mere_scored scored);

#endif
