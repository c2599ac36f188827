// Tuning. A tuner belongs to one call of mere.tune, and Python holds outcomes as their bytes.
#include "sequences.h"
#include "task.h"

#include <string.h>

typedef struct {
    PyObject *arguments;  // which everything else points into
    task_arguments task;
    mere_data data;
    sequences labelled;  // in place of `data`, if `has_labels`
    bool has_labels;
    mere_range ranges[MERE_MOST_RANGES];
    mere_tune_settings settings;
    mere_tuner *tuner;
} search;

static void release_search(void *pointer) {
    search *self = pointer;
    mere_tuner_free(self->tuner);
    task_arguments_release(&self->task);
    if (self->has_labels) {
        sequences_release(&self->labelled);
    }
    Py_DECREF(self->arguments);
    PyMem_Free(self);
}

static const handle_kind search_handle = {"Tuner", release_search};

static int as_search(PyObject *object, void *result) {
    return (*(search **)result = handle_get(&search_handle, object)) != NULL;
}

static bool read_ranges(PyObject *tuple, search *self) {
    if (PyTuple_Size(tuple) > MERE_MOST_RANGES) {
        PyErr_Format(PyExc_ValueError, "at most %d ranges can be searched", MERE_MOST_RANGES);
        return false;
    }
    for (Py_ssize_t k = 0; k < PyTuple_Size(tuple); k++) {
        mere_range *range = &self->ranges[self->settings.range_count++];
        PyObject *given = NULL;
        mere_array choices = {0};
        int spacing = 0;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, k), "sddiO", &range->name, &range->low,
                              &range->high, &spacing, &given) ||
            (given != Py_None && !as_matrix(given, &choices))) {
            return false;
        }
        range->spacing = (mere_spacing)spacing;
        range->choices = choices.values;
        range->choice_count = choices.rows * choices.cols;
    }
    return true;
}

static bool open_search(search *self) {
    mere_tune_settings *settings = &self->settings;
    mere_budget *budget = &settings->budget;
    PyObject *task = NULL, *ranges = NULL, *progress = NULL, *inputs = NULL, *labels = NULL;
    int goal = 0;
    call c;
    if (!PyArg_ParseTuple(self->arguments, "OO!iO&dO&O|OO", &task, &PyTuple_Type, &ranges, &goal,
                          as_size, &budget->trials, &budget->seconds, as_size, &budget->generation,
                          &progress, &inputs, &labels) ||
        !read_ranges(ranges, self) || !task_arguments_from_python(task, &self->task)) {
        return false;
    }
    self->has_labels = labels && read_sequences(inputs, labels, &self->labelled);
    if ((labels && !self->has_labels) || !call_begin(&c, NULL, READS, progress)) {
        return false;
    }
    self->data = data_of(&self->task.list);
    settings->task = self->task.settings;
    settings->task.progress = &c.progress;
    settings->ranges = self->ranges;
    settings->goal = (mere_goal)goal;
    return call_end(
        &c, mere_tuner_new(labels ? &self->labelled.data : &self->data, settings, &self->tuner));
}

FUNCTION(tuner_new) {
    search *self = PyMem_Calloc(1, sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    self->arguments = Py_NewRef(args);
    if (!open_search(self)) {
        release_search(self);
        return NULL;
    }
    return handle_new(&search_handle, self);
}

FUNCTION(tuner_search) {
    search *self = NULL;
    PyObject *progress = NULL;
    call c;
    return none_if(PyArg_ParseTuple(args, "O&O", as_search, &self, &progress) &&
                   call_begin(&c, NULL, READS, progress) &&
                   call_end(&c, mere_tuner_search(self->tuner, &c.progress)));
}

// An order whose description is refused needs no worker, and comes as its outcome.
static PyObject *order_to_python(const search *self, const mere_trial_request *order) {
    if (mere_spec_check(order->description) != MERE_OK) {
        mere_tune_outcome outcome;
        mere_tune_run(&self->data, self->settings.goal, &self->task.settings, order, &outcome);
        return PyBytes_FromStringAndSize((const char *)&outcome, sizeof outcome);
    }
    return Py_BuildValue("Nnnnii", spec_to_python(mere_spec_copy(order->description)),
                         (Py_ssize_t)order->rows, (Py_ssize_t)order->warmup,
                         (Py_ssize_t)order->fitted_rows, order->by_running, order->tries_loop);
}

FUNCTION(tuner_ask) {
    search *self = NULL;
    const mere_trial_request *orders = NULL;
    size_t count = 0;
    if (!PyArg_ParseTuple(args, "O&", as_search, &self) ||
        !succeeded(mere_tuner_ask(self->tuner, &orders, &count))) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (size_t k = 0; list && k < count; k++) {
        append(&list, order_to_python(self, &orders[k]));
    }
    double seconds_left = 0;
    const double spent = mere_tuner_spent(self->tuner, &seconds_left);
    return list ? Py_BuildValue("Ndd", list, spent, seconds_left) : NULL;
}

FUNCTION(tune_run) {
    PyObject *given = NULL, *progress = NULL;
    mere_trial_request order = {0};
    int goal = 0, by_running = 0, tries_loop = 0;
    task_arguments task = {0};
    mere_tune_outcome outcome;
    call c;
    bool ok = PyArg_ParseTuple(args, "Oi(O&O&O&O&pp)O", &given, &goal, as_spec, &order.description,
                               as_size, &order.rows, as_size, &order.warmup, as_size,
                               &order.fitted_rows, &by_running, &tries_loop, &progress) &&
              task_arguments_from_python(given, &task) && call_begin(&c, NULL, READS, progress);
    if (ok) {
        const mere_data data = data_of(&task.list);
        order.by_running = by_running;
        order.tries_loop = tries_loop;
        task.settings.progress = &c.progress;
        mere_tune_run(&data, (mere_goal)goal, &task.settings, &order, &outcome);
        ok = call_end(&c, MERE_OK) && !PyErr_Occurred();
    }
    task_arguments_release(&task);
    return ok ? PyBytes_FromStringAndSize((const char *)&outcome, sizeof outcome) : NULL;
}

// None stands for a trial that was given up.
static bool read_outcome(PyObject *given, mere_tune_outcome *outcome) {
    if (given == Py_None) {
        outcome->status = MERE_ECANCELLED;
    } else if (PyBytes_Check(given) && PyBytes_Size(given) == sizeof *outcome) {
        memcpy(outcome, PyBytes_AsString(given), sizeof *outcome);
    } else {
        PyErr_SetString(PyExc_ValueError, "a worker has another version of mere");
        return false;
    }
    return true;
}

FUNCTION(tuner_tell) {
    search *self = NULL;
    PyObject *given = NULL;
    if (!PyArg_ParseTuple(args, "O&O!", as_search, &self, &PyTuple_Type, &given)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(given);
    mere_tune_outcome *outcomes = PyMem_Calloc((size_t)count, sizeof *outcomes);
    if (!outcomes) {
        return PyErr_NoMemory();
    }
    bool ok = true;
    for (Py_ssize_t k = 0; ok && k < count; k++) {
        ok = read_outcome(PyTuple_GetItem(given, k), &outcomes[k]);
    }
    ok = ok && succeeded(mere_tuner_tell(self->tuner, outcomes, (size_t)count));
    PyMem_Free(outcomes);
    return none_if(ok);
}

static PyObject *trial_to_python(const mere_tuning *about, const mere_tune_trial *t) {
    return t ? Py_BuildValue("nnnNNdN", (Py_ssize_t)t->stage, (Py_ssize_t)t->neurons,
                             (Py_ssize_t)t->rows, PyBool_FromLong(t->is_start),
                             PyBool_FromLong(t->divergent), t->score,
                             copy_matrix(1, about->range_count, t->values))
             : Py_NewRef(Py_None);
}

static PyObject *tuning_to_python(const mere_tuning *about) {
    PyObject *ranges = PyList_New(0);
    PyObject *trials = PyList_New(0);
    for (size_t k = 0; ranges && k < about->range_count; k++) {
        append(&ranges, Py_BuildValue("sd", about->ranges[k].name, about->importance[k]));
    }
    for (size_t i = 0; trials && i < about->trial_count; i++) {
        append(&trials, trial_to_python(about, &about->trials[i]));
    }
    return Py_BuildValue("NNNNNdN", ranges, trials, trial_to_python(about, about->best),
                         trial_to_python(about, about->start), PyBool_FromLong(about->kept_start),
                         about->test_valid_steps, PyBool_FromLong(about->backtests));
}

FUNCTION(tuner_finish) {
    search *self = NULL;
    PyObject *progress = NULL;
    call c;
    if (!PyArg_ParseTuple(args, "O&O", as_search, &self, &progress) ||
        !call_begin(&c, NULL, READS, progress)) {
        return NULL;
    }
    mere_model *model = NULL;
    mere_task_report report = {0};
    const mere_status status = mere_tuner_finish(self->tuner, &c.progress, &model, &report);
    PyObject *fitted = end_with_engine(&c, status, model);
    const mere_tuning about = mere_tuner_about(self->tuner);
    return fitted ? Py_BuildValue("NNN", fitted, task_report_to_python(&report),
                                  tuning_to_python(&about))
                  : NULL;
}

PyMethodDef tune_functions[] = {
    ENTRY(tuner_new),
    ENTRY(tuner_search),
    ENTRY(tuner_ask),
    ENTRY(tune_run),
    ENTRY(tuner_tell),
    ENTRY(tuner_finish),
    {0},
};
