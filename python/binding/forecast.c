// Forecasts of many series, and backtests.
#include "internal/forecast.h"
#include "table.h"
#include "task.h"

// The arguments that forecasts and backtests share. Release them even after a failure.
typedef struct {
    engine *self;
    series_list list, future;
    const char **ids, **names;
    mere_data data;
    mere_forecast_options options;
    const mere_arranged *arranged;  // the table that the series are from, or NULL
    PyObject *progress;
} request;

static bool request_from_python(PyObject *args, request *asked) {
    PyObject *inputs = NULL, *targets = NULL, *future = NULL, *ids = NULL, *names = NULL;
    mere_array levels;
    if (!PyArg_ParseTuple(args, "O&OOOOOO&O&O&O", as_engine, &asked->self, &inputs, &targets,
                          &future, &ids, &names, as_arranged, &asked->arranged, as_size,
                          &asked->options.steps, as_matrix, &levels, &asked->progress) ||
        !series_for(asked->self, inputs, targets, false, &asked->list) ||
        !texts_from_python(ids, &asked->ids) || !texts_from_python(names, &asked->names)) {
        return false;
    }
    if ((asked->ids && (size_t)PyTuple_Size(ids) != asked->list.count) ||
        (asked->names && (size_t)PyTuple_Size(names) != asked->self->outputs)) {
        PyErr_SetString(PyExc_ValueError, "the ids or the names do not match the series");
        return false;
    }
    asked->data = data_of(&asked->list);
    asked->data.ids = asked->ids;
    asked->options.levels = levels.values;
    asked->options.level_count = levels.rows * levels.cols;
    return future_from_python(future, &asked->future, &asked->data);
}

static void request_release(request *asked) {
    series_release(&asked->list);
    series_release(&asked->future);
    PyMem_Free(asked->ids);
    PyMem_Free(asked->names);
}

// None if there are no glitches. `latest` says which of the table's series were asked about.
static PyObject *note_of(const request *asked, const mere_glitches *glitches, bool latest) {
    const mere_arranged *table = asked->arranged;
    if (table && (latest ? table->latest.count : table->data.count) != asked->data.count) {
        table = NULL;
    }
    char *text = NULL;
    if (glitches->count > 0 &&
        !succeeded(mere_glitch_note(table, table && latest ? table->latest_series : NULL, glitches,
                                    asked->names, &text))) {
        return NULL;
    }
    PyObject *note = text ? PyUnicode_FromFormat("%s", text) : Py_NewRef(Py_None);
    free(text);
    return note;
}

static PyObject *forecasts_to_python(const request *asked, const mere_forecasts *made) {
    const size_t rows = asked->data.count * made->steps;
    const size_t targets = asked->self->outputs;
    const size_t bounds = targets * asked->options.level_count;
    return Py_BuildValue("NNNN", copy_matrix(rows, targets, made->values),
                         bounds ? copy_matrix(rows, bounds, made->lower) : new_matrix(rows, 0),
                         bounds ? copy_matrix(rows, bounds, made->upper) : new_matrix(rows, 0),
                         note_of(asked, &made->glitches, true));
}

// Gives the values, the lower and upper bounds, and the note.
FUNCTION(forecast_series) {
    request asked = {0};
    mere_forecasts made = {0};
    call c;
    bool ok = request_from_python(args, &asked) &&
              call_begin(&c, &asked.self->calls, READS, asked.progress);
    if (ok) {
        asked.options.progress = &c.progress;
        asked.data.targets = asked.self->outputs;
        ok = call_end(&c,
                      mere_forecast_series(asked.self->model, &asked.data, &asked.options, &made));
    }
    PyObject *result = ok ? forecasts_to_python(&asked, &made) : NULL;
    mere_forecasts_release(&made);
    request_release(&asked);
    return result;
}

static PyObject *lead_to_python(const mere_lead_score *lead) {
    const mere_forecast_score *a = &lead->model, *b = &lead->naive;
    return Py_BuildValue("(nddd)(nddd)", (Py_ssize_t)a->count, a->mae, a->rmse, a->mase,
                         (Py_ssize_t)b->count, b->mae, b->rmse, b->mase);
}

static PyObject *backtest_to_python(const request *asked, const mere_backtest *done) {
    PyObject *leads = PyList_New(0);
    for (size_t lead = 0; leads && lead < done->steps; lead++) {
        append(&leads, lead_to_python(&done->leads[lead]));
    }
    return Py_BuildValue("nnsNNNN", (Py_ssize_t)done->season, (Py_ssize_t)done->origins,
                         scored_name(done->scored), lead_to_python(&done->all), leads,
                         copy_matrix(1, asked->options.level_count, done->coverage),
                         note_of(asked, &done->glitches, false));
}

FUNCTION(backtest_series) {
    request asked = {0};
    mere_backtest done = {0};
    call c;
    bool ok = request_from_python(args, &asked) &&
              call_begin(&c, &asked.self->calls, READS, asked.progress);
    if (ok) {
        asked.options.progress = &c.progress;
        ok = call_end(&c,
                      mere_backtest_series(asked.self->model, &asked.data, &asked.options, &done));
    }
    PyObject *result = ok ? backtest_to_python(&asked, &done) : NULL;
    mere_backtest_release(&done);
    request_release(&asked);
    return result;
}

// Marks the series that a fit would learn from.
FUNCTION(forecaster_sample) {
    PyObject *inputs = NULL, *targets = NULL;
    series_list list;
    if (!PyArg_ParseTuple(args, "OO", &inputs, &targets) ||
        !series_from_python(inputs, targets, false, &list)) {
        return NULL;
    }
    const mere_data data = data_of(&list);
    call c;
    PyObject *kept = begin_with(&c, NULL, READS, Py_None,
                                PyArray_ZEROS(1, &(npy_intp){(npy_intp)list.count}, NPY_BOOL, 0));
    if (kept) {
        kept =
            end_with(&c, mere_forecaster_sample(&data, PyArray_DATA((PyArrayObject *)kept)), kept);
    }
    series_release(&list);
    return kept;
}

PyMethodDef forecast_functions[] = {
    ENTRY(forecast_series), ENTRY(backtest_series), ENTRY(forecaster_sample), {0}};
