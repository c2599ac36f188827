// Whole jobs on raw data: what Forecaster and Regressor do.
#include "task.h"

mere_data data_of(const series_list *list) {
    return (mere_data){.series = list->series,
                       .count = list->count,
                       .inputs = list->inputs,
                       .targets = list->targets ? list->targets : list->inputs};
}

PyObject *score_to_python(const mere_score *score) {
    return Py_BuildValue("nddd", (Py_ssize_t)score->rows, score->nrmse, score->rmse,
                         score->accuracy);
}

const char *scored_name(mere_scored scored) {
    return scored == MERE_SCORED_HELD_OUT ? "held out"
           : scored == MERE_SCORED_FITTED ? "fitted"
                                          : "other";
}

PyObject *task_report_to_python(const mere_task_report *report) {
    const mere_task_report *r = report;
    // clang-format off
    return Py_BuildValue("{ss sn sN sN sN sN sn sd sd sn sn sn}",
                         "scored", scored_name(r->scored),
                         "first_row", (Py_ssize_t)r->first_row,
                         "test", score_to_python(&r->test),
                         "persistence", score_to_python(&r->persistence),
                         "linear", score_to_python(&r->linear),
                         "closed_loop", score_to_python(&r->closed_loop),
                         "closed_loop_steps", (Py_ssize_t)r->closed_loop_steps,
                         "excursion", r->excursion,
                         "firing_rate", r->firing_rate,
                         "fitted_rows", (Py_ssize_t)r->fitted_rows,
                         "missing_inputs", (Py_ssize_t)r->missing_inputs,
                         "missing_targets", (Py_ssize_t)r->missing_targets);
    // clang-format on
}

static PyObject *fit(const series_list *list, mere_task_settings settings, PyObject *progress) {
    call c;
    if (!call_begin(&c, NULL, READS, progress)) {
        return NULL;
    }
    settings.progress = &c.progress;
    const mere_data data = data_of(list);
    mere_model *model = NULL;
    mere_task_report report;
    const mere_status status = mere_task_fit(&data, &settings, &model, &report);
    PyObject *result = end_with_engine(&c, status, model);
    return result ? Py_BuildValue("NN", result, task_report_to_python(&report)) : NULL;
}

bool task_arguments_from_python(PyObject *tuple, task_arguments *task) {
    mere_task_settings *settings = &task->settings;
    PyObject *inputs = NULL, *targets = NULL, *names[2], *description = NULL, *seed = NULL;
    series_list list;
    if (!PyArg_ParseTuple(tuple, "OOOOO&dOO&O", &inputs, &targets, &names[0], &names[1], as_size,
                          &settings->horizon, &settings->test_fraction, &description, as_size,
                          &settings->neurons, &seed) ||
        (description != Py_None && !as_spec(description, &settings->description)) ||
        (seed != Py_None && !as_size(seed, &settings->seed)) ||
        !texts_from_python(names[0], &task->names[0]) ||
        !texts_from_python(names[1], &task->names[1]) ||
        !series_from_python(inputs, targets, false, &list)) {
        return false;
    }
    task->list = list;
    settings->has_seed = seed != Py_None;
    settings->input_names = task->names[0];
    settings->target_names = task->names[1];
    return true;
}

void task_arguments_release(task_arguments *task) {
    series_release(&task->list);
    PyMem_Free(task->names[0]);
    PyMem_Free(task->names[1]);
}

FUNCTION(task_fit) {
    PyObject *given = NULL, *progress = NULL;
    task_arguments task = {0};
    const bool ok =
        PyArg_ParseTuple(args, "OO", &given, &progress) && task_arguments_from_python(given, &task);
    PyObject *result = ok ? fit(&task.list, task.settings, progress) : NULL;
    task_arguments_release(&task);
    return result;
}

FUNCTION(task_score) {
    engine *self = NULL;
    PyObject *inputs = NULL, *targets = NULL, *progress = NULL;
    series_list list;
    if (!PyArg_ParseTuple(args, "O&OOO", as_engine, &self, &inputs, &targets, &progress) ||
        !series_for(self, inputs, targets, false, &list)) {
        return NULL;
    }
    const mere_data data = data_of(&list);
    mere_task_report report;
    call c;
    const bool ok = call_begin(&c, &self->calls, READS, progress) &&
                    call_end(&c, mere_task_score(self->model, &data, &c.progress, &report));
    series_release(&list);
    return ok ? task_report_to_python(&report) : NULL;
}

// Predicts a row for each row of inputs or, given a number of steps, forecasts them.
FUNCTION(task_run) {
    engine *self = NULL;
    PyObject *inputs = NULL, *progress = NULL;
    size_t steps = 0;
    series_list list;
    if (!PyArg_ParseTuple(args, "O&OO|O&", as_engine, &self, &inputs, &progress, as_size, &steps) ||
        !series_for(self, inputs, Py_None, false, &list)) {
        return NULL;
    }
    const bool forecasts = PyTuple_Size(args) == 4;
    mere_data data = data_of(&list);
    data.targets = self->outputs;
    call c;
    PyObject *out = begin_with(&c, &self->calls, READS, progress,
                               new_matrix(forecasts ? steps : list.rows, self->outputs));
    if (out) {
        const mere_status status =
            forecasts ? mere_task_forecast(self->model, &data, steps, &c.progress, values_of(out))
                      : mere_task_predict(self->model, &data, &c.progress, values_of(out));
        out = end_with(&c, status, out);
    }
    series_release(&list);
    return out;
}

PyMethodDef task_functions[] = {ENTRY(task_fit), ENTRY(task_score), ENTRY(task_run), {0}};
