// Fine-tuning a model in place.
#include "sequences.h"
#include "task.h"
#include "train.h"

#include <string.h>

static const char *const optimisers[] = {
    [MERE_LEVENBERG_MARQUARDT] = "lm", [MERE_LBFGS] = "lbfgs", [MERE_ADAM] = "adam"};

static PyObject *entry_to_python(const mere_finetune_entry *entry) {
    return Py_BuildValue("dN", entry->validation, score_to_python(&entry->test));
}

static PyObject *report_to_python(const mere_finetune_report *r) {
    static const char *const losses[] = {[MERE_SQUARED_ERROR] = "squared error",
                                         [MERE_CLOSED_LOOP_ERROR] = "closed loop",
                                         [MERE_CROSS_ENTROPY] = "cross-entropy"};
    // clang-format off
    return Py_BuildValue("{sN sN sN ss ss sn sn sN ss}",
                         "improved", PyBool_FromLong(r->improved),
                         "before", entry_to_python(&r->before),
                         "after", entry_to_python(&r->after),
                         "loss", losses[r->loss],
                         "optimiser", optimisers[r->optimiser],
                         "weights", (Py_ssize_t)r->weights,
                         "epochs", (Py_ssize_t)r->epochs,
                         "worse", PyBool_FromLong(r->worse),
                         "summary", r->summary);
    // clang-format on
}

FUNCTION(finetune) {
    engine *self = NULL;
    mere_finetune_options options = {MERE_FINETUNE_DEFAULTS};
    PyObject *inputs = NULL, *targets = NULL, *warmup = NULL, *progress = NULL;
    const char *form = NULL, *optimiser = NULL;
    int force = false;
    if (!PyArg_ParseTuple(args, "O&OOsO&O&zOO&pO", as_engine, &self, &inputs, &targets, &form,
                          as_size, &options.steps, as_size, &options.epochs, &optimiser, &warmup,
                          as_size, &options.seed, &force, &progress) ||
        (warmup != Py_None && !as_size(warmup, &options.warmup))) {
        return NULL;
    }
    sequences given = {0};
    const bool whole = strcmp(form, "sequences") == 0;
    if (whole ? !read_sequences(inputs, targets, &given)
              : !series_for(self, inputs, targets, false, &given.list)) {
        return NULL;
    }
    for (mere_optimiser o = MERE_LEVENBERG_MARQUARDT; optimiser && o <= MERE_ADAM; o++) {
        options.optimiser = strcmp(optimiser, optimisers[o]) == 0 ? o : options.optimiser;
    }
    call c;
    options.force = force;
    options.progress = &c.progress;
    const mere_data data = whole ? given.data : data_of(&given.list);
    mere_finetune_report report;
    bool ok = call_begin(&c, &self->calls, CHANGES, progress);
    if (ok) {
        const mere_status status = strcmp(form, "rows") == 0
                                       ? mere_finetune(self->model, self->state, data.series,
                                                       data.count, &options, &report)
                                       : mere_task_finetune(self->model, &data, &options, &report);
        ok = call_end(&c, status == MERE_OK && report.improved ? keep_sums(self, status, NULL)
                                                               : status);
    }
    sequences_release(&given);
    return ok ? report_to_python(&report) : NULL;
}

PyMethodDef finetune_functions[] = {ENTRY(finetune), {0}};
