// Criticality, and the input strength that brings it about.
#include "engine.h"

#include <string.h>

typedef struct {
    engine *self;
    mere_array rows;
    mere_criticality_options options;
    call c;
} request;

// Reads the arguments that both functions take, and begins the call.
static bool begin(PyObject *args, request *r) {
    mere_criticality_options *options = &r->options;
    *options = (mere_criticality_options){MERE_CRITICALITY_DEFAULTS, .progress = &r->c.progress};
    PyObject *warmup = NULL, *trials = NULL, *progress = NULL;
    int moves = 0;
    const bool parsed =
        PyArg_ParseTuple(args, "O&O&O&OOO&O&O&iO", as_engine, &r->self, as_matrix, &r->rows,
                         as_size, &options->layer, &warmup, &trials, as_size, &options->window,
                         as_size, &options->longest, as_size, &options->seed, &moves, &progress);
    options->moves = (mere_critical_move)moves;
    return parsed && (trials == Py_None || as_size(trials, &options->trials)) &&
           (warmup == Py_None || as_size(warmup, &options->warmup)) &&
           check_width(r->rows.cols, r->self->inputs, "inputs") &&
           call_begin(&r->c, &r->self->calls, READS, progress);
}

static PyObject *law_to_python(size_t count, const size_t *values, const mere_power_law *law) {
    return Py_BuildValue("NddnnnNNN", copy_counts(count, values), law->exponent, law->error,
                         (Py_ssize_t)law->least, (Py_ssize_t)law->most, (Py_ssize_t)law->fitted,
                         copy_vector(law->bins, law->centres),
                         copy_vector(law->bins, law->densities), copy_vector(law->bins, law->law));
}

static PyObject *report_to_python(const mere_criticality_report *r) {
    // clang-format off
    return Py_BuildValue("{ss sd sd sd sd sn sn sN sN sn ss}",
                         "regime", mere_regime_name(r->regime),
                         "firing_rate", r->firing_rate,
                         "activity_ratio", r->activity_ratio,
                         "perturbation_ratio", r->perturbation_ratio,
                         "perturbation_error", r->perturbation_error,
                         "trials", (Py_ssize_t)r->trials,
                         "window", (Py_ssize_t)r->window,
                         "sizes", law_to_python(r->avalanches, r->sizes, &r->size_law),
                         "durations", law_to_python(r->avalanches, r->durations, &r->duration_law),
                         "unfinished", (Py_ssize_t)r->unfinished,
                         "summary", r->summary);
    // clang-format on
}

FUNCTION(fit_power_law) {
    PyObject *array = NULL;
    size_t least = 0, most = 0;
    if (!PyArg_ParseTuple(args, "OO&O&", &array, as_size, &least, as_size, &most)) {
        return NULL;
    }
    if (!is_plain_array(array, NPY_UINTP)) {
        return PyErr_Format(PyExc_TypeError, "an array of counts is needed");
    }
    const size_t count = (size_t)PyArray_SIZE((PyArrayObject *)array);
    const size_t *values = PyArray_DATA((PyArrayObject *)array);
    mere_power_law law;
    return succeeded(mere_fit_power_law(values, count, least, most, &law))
               ? law_to_python(count, values, &law)
               : NULL;
}

FUNCTION(criticality) {
    request r;
    mere_criticality_report report = {0};
    const bool ok =
        begin(args, &r) && call_end(&r.c, mere_criticality(r.self->model, r.rows.rows,
                                                           r.rows.values, &r.options, &report));
    PyObject *fields = ok ? report_to_python(&report) : NULL;
    mere_criticality_release(&report);
    return fields;
}

FUNCTION(tune_input_strength) {
    request r;
    if (!begin(args, &r)) {
        return NULL;
    }
    mere_model *tuned = NULL;
    mere_strength_report report;
    const mere_status status = mere_tune_input_strength(r.self->model, r.rows.rows, r.rows.values,
                                                        &r.options, &tuned, &report);
    PyObject *made = tuned ? end_with_engine(&r.c, status, tuned) : none_if(call_end(&r.c, status));
    return made ? Py_BuildValue("NddNNsddNNNN", made, report.input_strength,
                                report.perturbation_ratio,
                                copy_vector(report.count, report.strengths),
                                copy_vector(report.count, report.ratios), report.summary,
                                report.recurrent_gain, report.perturbation_error,
                                copy_vector(report.count, report.errors),
                                copy_vector(report.gain_count, report.gains),
                                copy_vector(report.gain_count, report.gain_ratios),
                                copy_vector(report.gain_count, report.gain_errors))
                : NULL;
}

PyMethodDef criticality_functions[] = {
    ENTRY(fit_power_law), ENTRY(criticality), ENTRY(tune_input_strength), {0}};
