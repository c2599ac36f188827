// The raw data and the scores of whole jobs.
#ifndef MERE_PYTHON_TASK_H
#define MERE_PYTHON_TASK_H

#include "engine.h"

// Targets of None are the inputs themselves.
mere_data data_of(const series_list *list);

// Gives the data its known inputs' future: a tuple of matrices, or None. Release the list, which
// starts as zeros, even after a failure.
bool future_from_python(PyObject *tuple, series_list *future, mere_data *data);

enum { MOST_SEASONS = 8 };

// The tuple of mere._task.task_arguments, which must outlive this.
typedef struct {
    series_list list;
    mere_task_settings settings;
    const char **names[4];  // of the inputs, targets, ids and known columns
    size_t seasons[MOST_SEASONS];
} task_arguments;

// Start from zeros, and release them even after a failure.
bool task_arguments_from_python(PyObject *tuple, task_arguments *task);
void task_arguments_release(task_arguments *task);

PyObject *task_report_to_python(const mere_task_report *report);
PyObject *score_to_python(const mere_score *score);
const char *scored_name(mere_scored scored);

#endif
