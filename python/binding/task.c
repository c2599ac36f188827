// Whole jobs on raw data: what Forecaster and Regressor do.
#include "task.h"

mere_data data_of(const series_list *list) {
    return (mere_data){.series = list->series,
                       .count = list->count,
                       .inputs = list->inputs,
                       .targets = list->targets ? list->targets : list->inputs,
                       .known = list->known};
}

bool future_from_python(PyObject *tuple, series_list *future, mere_data *data) {
    if (tuple == Py_None) {
        return true;
    }
    if (!series_from_python(tuple, Py_None, false, future)) {
        return false;
    }
    if (future->count != data->count || future->inputs > data->inputs) {
        PyErr_SetString(PyExc_ValueError, "the future does not match the series");
        return false;
    }
    data->future = future->series;
    data->known = future->inputs;
    return true;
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

static PyObject *fit(const series_list *list, mere_task_settings settings, PyObject *progress,
                     bool scored) {
    call c;
    if (!call_begin(&c, NULL, READS, progress)) {
        return NULL;
    }
    settings.progress = &c.progress;
    const mere_data data = data_of(list);
    mere_model *model = NULL;
    mere_task_report report;
    const mere_status status = mere_task_fit(&data, &settings, &model, scored ? &report : NULL);
    PyObject *result = end_with_engine(&c, status, model);
    return result ? Py_BuildValue("NN", result,
                                  scored ? task_report_to_python(&report) : Py_NewRef(Py_None))
                  : NULL;
}

// The tuple is a mere._task.Forecasting.
static bool forecasting_from_python(PyObject *tuple, task_arguments *task) {
    mere_task_settings *settings = &task->settings;
    PyObject *seasons = NULL, *ids = NULL, *known = NULL;
    int suggested = 0;
    if (!PyArg_ParseTuple(tuple, "O&O!pO&OOz", as_size, &settings->steps, &PyTuple_Type, &seasons,
                          &suggested, as_size, &task->list.known, &ids, &known,
                          &settings->time_name) ||
        !texts_from_python(ids, &task->names[2]) || !texts_from_python(known, &task->names[3])) {
        return false;
    }
    settings->season_count = (size_t)PyTuple_Size(seasons);
    if (settings->season_count > MOST_SEASONS || task->list.known > task->list.inputs) {
        PyErr_SetString(PyExc_ValueError, "there are too many seasons or known inputs");
        return false;
    }
    for (size_t k = 0; k < settings->season_count; k++) {
        if (!as_size(PyTuple_GetItem(seasons, (Py_ssize_t)k), &task->seasons[k])) {
            return false;
        }
    }
    settings->seasons = settings->season_count ? task->seasons : NULL;
    settings->seasons_suggested = suggested;
    settings->id_names = task->names[2];
    settings->known_names = task->names[3];
    return true;
}

bool task_arguments_from_python(PyObject *tuple, task_arguments *task) {
    mere_task_settings *settings = &task->settings;
    PyObject *inputs = NULL, *targets = NULL, *names[2], *description = NULL, *seed = NULL,
             *forecasting = NULL;
    series_list list;
    if (!PyArg_ParseTuple(tuple, "OOOOO&dOO&OO!", &inputs, &targets, &names[0], &names[1], as_size,
                          &settings->horizon, &settings->test_fraction, &description, as_size,
                          &settings->neurons, &seed, &PyTuple_Type, &forecasting) ||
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
    return forecasting_from_python(forecasting, task);
}

void task_arguments_release(task_arguments *task) {
    series_release(&task->list);
    for (size_t i = 0; i < sizeof task->names / sizeof *task->names; i++) {
        PyMem_Free(task->names[i]);
    }
}

FUNCTION(task_fit) {
    PyObject *given = NULL, *progress = NULL;
    task_arguments task = {0};
    int scored = 1;
    const bool ok = PyArg_ParseTuple(args, "OO|p", &given, &progress, &scored) &&
                    task_arguments_from_python(given, &task);
    PyObject *result = ok ? fit(&task.list, task.settings, progress, scored) : NULL;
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

// Predicts a row for each row of inputs. The future of known inputs may follow.
FUNCTION(task_run) {
    engine *self = NULL;
    PyObject *inputs = NULL, *progress = NULL, *known = Py_None;
    series_list list, future = {0};
    if (!PyArg_ParseTuple(args, "O&OO|O", as_engine, &self, &inputs, &progress, &known) ||
        !series_for(self, inputs, Py_None, false, &list)) {
        return NULL;
    }
    mere_data data = data_of(&list);
    data.targets = self->outputs;
    call c;
    PyObject *out =
        future_from_python(known, &future, &data)
            ? begin_with(&c, &self->calls, READS, progress, new_matrix(list.rows, self->outputs))
            : NULL;
    if (out) {
        out = end_with(&c, mere_task_predict(self->model, &data, &c.progress, values_of(out)), out);
    }
    series_release(&list);
    series_release(&future);
    return out;
}

PyMethodDef task_functions[] = {ENTRY(task_fit), ENTRY(task_score), ENTRY(task_run), {0}};
