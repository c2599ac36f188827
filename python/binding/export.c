// Writing a model as C.
#include "reports.h"
#include "task.h"

int as_export_form(PyObject *object, void *result) {
    mere_export_options *options = result;
    int precision = 0, arduino = false;
    if (!PyArg_ParseTuple(object, "ip", &precision, &arduino)) {
        return false;
    }
    options->has_precision = precision >= 0;
    options->precision = precision >= 0 ? (mere_precision)precision : MERE_F64;
    options->arduino = arduino;
    return true;
}

PyObject *footprint_to_python(const mere_footprint *f) {
    return Py_BuildValue("[nnnnnnn]", (Py_ssize_t)f->flash_bytes, (Py_ssize_t)f->ram_bytes,
                         (Py_ssize_t)f->constant_bytes, (Py_ssize_t)f->state_bytes,
                         (Py_ssize_t)f->stack_bytes, (Py_ssize_t)f->weight_bytes,
                         (Py_ssize_t)f->multiply_adds);
}

PyObject *export_report_to_python(const mere_export_report *r) {
    // clang-format off
    return Py_BuildValue("{ss si sN sn sn sd sN sN sd sN sN sN}",
                         "name", r->name,
                         "precision", (int)r->precision,
                         "footprint", footprint_to_python(&r->footprint),
                         "constant_bytes", (Py_ssize_t)r->constant_bytes,
                         "state_bytes", (Py_ssize_t)r->state_bytes,
                         "rounding", r->rounding,
                         "original", score_to_python(&r->original),
                         "exported", score_to_python(&r->exported),
                         "firing_rate", r->firing_rate,
                         "refitted", PyBool_FromLong(r->refitted),
                         "worse", PyBool_FromLong(r->worse),
                         "summary", PyUnicode_FromFormat("%s", r->summary));
    // clang-format on
}

FUNCTION(export) {
    engine *self = NULL;
    const char *path = NULL;
    PyObject *inputs = NULL, *targets = NULL, *progress = NULL;
    mere_export_options options = {0};
    series_list list = {0};
    int force = false;
    if (!PyArg_ParseTuple(args, "O&yO&OOO&pO", as_engine, &self, &path, as_export_form, &options,
                          &inputs, &targets, as_size, &options.warmup, &force, &progress) ||
        (inputs != Py_None && !series_for(self, inputs, targets, false, &list))) {
        return NULL;
    }
    call c;
    const mere_data data = data_of(&list);
    options.check = inputs == Py_None ? NULL : &data;
    options.force = force;
    options.progress = &c.progress;
    mere_export_report report;
    const bool ok = call_begin(&c, &self->calls, READS, progress) &&
                    call_end(&c, mere_export(self->model, path, &options, &report));
    series_release(&list);
    return ok ? export_report_to_python(&report) : NULL;
}

PyMethodDef export_functions[] = {ENTRY(export), {0}};
