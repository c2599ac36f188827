// Merging neurons.
#include "task.h"

static PyObject *entry_to_python(const mere_coarse_entry *entry) {
    return Py_BuildValue("nnnN", (Py_ssize_t)entry->neurons, (Py_ssize_t)entry->multiply_adds,
                         (Py_ssize_t)entry->bytes, score_to_python(&entry->test));
}

static PyObject *report_to_python(const mere_coarse_result *r) {
    // clang-format off
    return Py_BuildValue("{sN sd sN sN sN sN sN sn sN sd sN sN}",
                         "groups", copy_counts(r->original.neurons, r->groups),
                         "threshold", r->threshold,
                         "original", entry_to_python(&r->original),
                         "inherited", entry_to_python(&r->inherited),
                         "distilled", entry_to_python(&r->distilled),
                         "retrained", entry_to_python(&r->retrained),
                         "fresh", entry_to_python(&r->fresh),
                         "first_row", (Py_ssize_t)r->first_row,
                         "refitted", PyBool_FromLong(r->refitted),
                         "deviation", r->deviation,
                         "worse", PyBool_FromLong(r->worse),
                         "summary", PyUnicode_FromFormat("%s", r->summary));
    // clang-format on
}

static mere_status coarse_grain(const engine *self, const series_list *list, bool raw,
                                mere_coarse_options *options, mere_coarse_result *result) {
    if (list->count == 0 || (!raw && !list->series[0].targets)) {
        options->inputs = list->series;
        options->input_count = list->count;
        return mere_coarse_grain(self->model, self->state, options, result);
    }
    const mere_data data = data_of(list);
    return raw ? mere_task_coarse_grain(self->model, &data, options, result)
               : mere_coarse_fit(self->model, list->series, list->count, options, result);
}

FUNCTION(coarse_grain) {
    engine *self = NULL;
    mere_coarse_options options = {MERE_COARSE_DEFAULTS};
    PyObject *inputs = NULL, *targets = NULL, *top = NULL, *threshold = NULL, *warmup = NULL;
    PyObject *progress = NULL;
    int raw = false, summed = false, force = false;
    series_list list = {0};
    if (!PyArg_ParseTuple(args, "O&OOpOOOO&ppO", as_engine, &self, &inputs, &targets, &raw, &top,
                          &threshold, &warmup, as_size, &options.seed, &summed, &force,
                          &progress) ||
        (top != Py_None && !PyArg_Parse(top, "d", &options.top)) ||
        (threshold != Py_None && !PyArg_Parse(threshold, "d", &options.threshold)) ||
        (warmup != Py_None && !as_size(warmup, &options.warmup)) ||
        (inputs != Py_None && !series_for(self, inputs, targets, false, &list))) {
        return NULL;
    }
    call c;
    options.by_threshold = threshold != Py_None;
    options.summed = summed;
    options.force = force;
    options.progress = &c.progress;
    mere_coarse_result result = {0};
    PyObject *small = NULL;
    if (call_begin(&c, &self->calls, READS, progress)) {
        const mere_status status = coarse_grain(self, &list, raw, &options, &result);
        small = end_with_stream(&c, status, result.model, result.state);
        result.model = NULL;
        result.state = NULL;
    }
    PyObject *pair = small ? Py_BuildValue("NN", small, report_to_python(&result)) : NULL;
    mere_coarse_release(&result);
    series_release(&list);
    return pair;
}

PyMethodDef coarse_functions[] = {ENTRY(coarse_grain), {0}};
