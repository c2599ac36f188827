// The raw data and the scores of whole jobs.
#ifndef MERE_PYTHON_TASK_H
#define MERE_PYTHON_TASK_H

#include "engine.h"

// Targets of None are the inputs themselves.
mere_data data_of(const series_list *list);

// The tuple of mere._task.task_arguments, which must outlive this.
typedef struct {
    series_list list;
    mere_task_settings settings;
    const char **names[2];
} task_arguments;

// Start from zeros, and release them even after a failure.
bool task_arguments_from_python(PyObject *tuple, task_arguments *task);
void task_arguments_release(task_arguments *task);

PyObject *task_report_to_python(const mere_task_report *report);
PyObject *score_to_python(const mere_score *score);
const char *scored_name(mere_scored scored);

#endif
