// Making a smaller model.
#include "reports.h"
#include "task.h"

static PyObject *entry_to_python(const mere_shrink_entry *entry) {
    return Py_BuildValue("nnnddN", (Py_ssize_t)entry->neurons, (Py_ssize_t)entry->multiply_adds,
                         (Py_ssize_t)entry->bytes, entry->validation, entry->firing_rate,
                         score_to_python(&entry->test));
}

PyObject *shrink_report_to_python(const mere_shrink_report *r) {
    static const char *const outcomes[] = {[MERE_SHRUNK] = "shrunk",
                                           [MERE_SHRUNK_WORSE] = "worse",
                                           [MERE_SHRINK_NO_SIZE] = "no size",
                                           [MERE_SHRINK_NO_NEURONS] = "no neurons"};
    PyObject *points = PyList_New(0);
    for (size_t i = 0; points && i < r->point_count; i++) {
        append(&points, Py_BuildValue("ndd", (Py_ssize_t)r->points[i].neurons, r->points[i].shrunk,
                                      r->points[i].fresh));
    }
    // clang-format off
    return Py_BuildValue("{ss sN sN sN sN sn sn sn sN sN sN sN}",
                         "outcome", outcomes[r->outcome],
                         "original", entry_to_python(&r->original),
                         "shrunk", entry_to_python(&r->shrunk),
                         "fresh", entry_to_python(&r->fresh),
                         "points", points,
                         "training_rows", (Py_ssize_t)r->training_rows,
                         "validation_rows", (Py_ssize_t)r->validation_rows,
                         "attempts", (Py_ssize_t)r->attempts,
                         "forgets", PyBool_FromLong(r->forgets),
                         "loses_loop", PyBool_FromLong(r->loses_loop),
                         "worse", PyBool_FromLong(r->worse),
                         "summary", PyUnicode_FromFormat("%s", r->summary));
    // clang-format on
}

FUNCTION(shrink) {
    engine *self = NULL;
    mere_shrink_options options = {MERE_SHRINK_DEFAULTS};
    PyObject *inputs = NULL, *targets = NULL, *tolerance = NULL, *warmup = NULL, *progress = NULL;
    int raw = false, from_fresh = false, force = false;
    series_list list;
    if (!PyArg_ParseTuple(args, "O&OOpO&OOO&ppO", as_engine, &self, &inputs, &targets, &raw,
                          as_size, &options.neurons, &tolerance, &warmup, as_size, &options.seed,
                          &from_fresh, &force, &progress) ||
        (tolerance != Py_None && !PyArg_Parse(tolerance, "d", &options.tolerance)) ||
        (warmup != Py_None && !as_size(warmup, &options.warmup)) ||
        !series_for(self, inputs, targets, false, &list)) {
        return NULL;
    }
    call c;
    options.from_fresh = from_fresh;
    options.force = force;
    options.progress = &c.progress;
    const mere_data data = data_of(&list);
    mere_shrink_report report;
    PyObject *result = NULL;
    if (call_begin(&c, &self->calls, READS, progress)) {
        mere_model *small = NULL;
        const mere_status status =
            raw ? mere_task_shrink(self->model, &data, &options, &small, &report)
                : mere_shrink(self->model, list.series, list.count, &options, &small, &report);
        result = end_with_engine(&c, status, small);
    }
    series_release(&list);
    return result ? Py_BuildValue("NN", result, shrink_report_to_python(&report)) : NULL;
}

PyMethodDef shrink_functions[] = {ENTRY(shrink), {0}};
