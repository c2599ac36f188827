// Conceptors. Several of them are stacked into one matrix, and a vector is a column.
#include "train.h"

static bool has_shape(const mere_array *array, size_t rows, size_t cols, const char *what) {
    if (array->rows == rows && array->cols == cols) {
        return true;
    }
    PyErr_Format(PyExc_ValueError, "%s must be %zu x %zu, not %zu x %zu", what, rows, cols,
                 array->rows, array->cols);
    return false;
}

static int as_square(PyObject *object, void *array) {
    const mere_array *square = array;
    return as_matrix(object, array) && has_shape(square, square->cols, square->cols, "the matrix");
}

// ---- Algebra

static PyObject *begin_square(call *c, size_t n) {
    return begin_with(c, NULL, READS, Py_None, new_matrix(n, n));
}

FUNCTION(correlation) {
    mere_array x;
    call c;
    PyObject *out = PyArg_ParseTuple(args, "O&", as_matrix, &x) ? begin_square(&c, x.cols) : NULL;
    return out ? end_with(&c, mere_correlation(x.rows, x.cols, x.values, values_of(out)), out)
               : NULL;
}

static PyObject *map_with(mere_status (*map)(size_t, const double *, double, double *),
                          PyObject *args) {
    mere_array a;
    double setting = 0;
    call c;
    PyObject *out =
        PyArg_ParseTuple(args, "O&d", as_square, &a, &setting) ? begin_square(&c, a.rows) : NULL;
    return out ? end_with(&c, map(a.rows, a.values, setting, values_of(out)), out) : NULL;
}

FUNCTION(conceptor) {
    return map_with(mere_conceptor, args);
}

FUNCTION(conceptor_adapt) {
    return map_with(mere_conceptor_adapt, args);
}

FUNCTION(conceptor_not) {
    mere_array a;
    call c;
    PyObject *out = PyArg_ParseTuple(args, "O&", as_square, &a) ? begin_square(&c, a.rows) : NULL;
    return out ? end_with(&c, mere_conceptor_not(a.rows, a.values, values_of(out)), out) : NULL;
}

FUNCTION(conceptor_singular_values) {
    mere_array a;
    call c;
    PyObject *out = PyArg_ParseTuple(args, "O&", as_square, &a)
                        ? begin_with(&c, NULL, READS, Py_None, new_vector(a.rows))
                        : NULL;
    return out ? end_with(&c, mere_conceptor_singular_values(a.rows, a.values, values_of(out)), out)
               : NULL;
}

FUNCTION(conceptor_quota) {
    mere_array a;
    double quota = 0;
    const bool ok = PyArg_ParseTuple(args, "O&", as_square, &a) &&
                    succeeded(mere_conceptor_quota(a.rows, a.values, &quota));
    return ok ? PyFloat_FromDouble(quota) : NULL;
}

FUNCTION(conceptor_combine) {
    mere_array a, b;
    double tolerance = 0;
    int either = false;
    if (!PyArg_ParseTuple(args, "O&O&dp", as_square, &a, as_matrix, &b, &tolerance, &either) ||
        !has_shape(&b, a.rows, a.rows, "the second conceptor")) {
        return NULL;
    }
    call c;
    PyObject *out = begin_square(&c, a.rows);
    return out ? end_with(&c,
                          (either ? mere_conceptor_or : mere_conceptor_and)(
                              a.rows, a.values, b.values, tolerance, values_of(out)),
                          out)
               : NULL;
}

FUNCTION(conceptor_morph) {
    mere_array all, weights;
    if (!PyArg_ParseTuple(args, "O&O&", as_matrix, &all, as_matrix, &weights) ||
        !has_shape(&weights, weights.rows, 1, "the weights") ||
        !has_shape(&all, weights.rows * all.cols, all.cols, "the stack of conceptors")) {
        return NULL;
    }
    call c;
    PyObject *out = begin_square(&c, all.cols);
    return out ? end_with(&c,
                          mere_conceptor_morph(all.cols, weights.rows, all.values, weights.values,
                                               values_of(out)),
                          out)
               : NULL;
}

// ---- Models

static PyObject *store(engine *self, const series_list *list, mere_patterns_options options,
                       PyObject *progress) {
    call c;
    options.progress = &c.progress;
    PyObject *out = begin_with(&c, &self->calls, READS, progress,
                               new_matrix(list->count * self->features, self->features));
    if (!out) {
        return NULL;
    }
    mere_model *loaded = NULL;
    const mere_status status = mere_store_patterns(self->model, list->series, list->count, &options,
                                                   &loaded, values_of(out));
    return Py_BuildValue("NN", end_with_engine(&c, status, loaded), out);
}

FUNCTION(store_patterns) {
    engine *self = NULL;
    PyObject *patterns = NULL, *given_start = NULL, *progress = NULL;
    mere_array apertures, start = {0};
    mere_patterns_options options = {0};
    series_list list;
    if (!PyArg_ParseTuple(args, "O&OO&O&ddOO", as_engine, &self, &patterns, as_matrix, &apertures,
                          as_size, &options.warmup, &options.weights_penalty,
                          &options.readout_penalty, &given_start, &progress) ||
        (given_start != Py_None &&
         !(as_matrix(given_start, &start) && has_shape(&start, self->features, 1, "the start"))) ||
        !series_for(self, patterns, Py_None, false, &list)) {
        return NULL;
    }
    options.apertures = apertures.values;
    options.start = start.values;
    PyObject *result = has_shape(&apertures, list.count, 1, "the apertures")
                           ? store(self, &list, options, progress)
                           : NULL;
    series_release(&list);
    return result;
}

// Begins a call on (engine, conceptor).
static bool begin_on(PyObject *args, call_access access, call *c, engine **self, mere_array *a) {
    return PyArg_ParseTuple(args, "O&O&", as_engine, self, as_matrix, a) &&
           has_shape(a, (*self)->features, (*self)->features, "the conceptor") &&
           call_begin(c, &(*self)->calls, access, Py_None);
}

FUNCTION(set_conceptor) {
    engine *self = NULL;
    mere_array a;
    call c;
    return none_if(begin_on(args, CHANGES, &c, &self, &a) &&
                   call_end(&c, mere_set_conceptor(self->model, a.values)));
}

FUNCTION(filter_features) {
    engine *self = NULL;
    mere_array a;
    call c;
    if (!begin_on(args, READS, &c, &self, &a)) {
        return NULL;
    }
    mere_model *filtered = NULL;
    const mere_status status = mere_filter_features(self->model, a.values, &filtered);
    return end_with_engine(&c, status, filtered);
}

FUNCTION(attenuation) {
    engine *self = NULL;
    size_t discard = 0, steps = 0;
    double share = 0;
    call c;
    const bool ok =
        PyArg_ParseTuple(args, "O&O&O&", as_engine, &self, as_size, &discard, as_size, &steps) &&
        call_begin(&c, &self->calls, READS, Py_None) &&
        call_end(&c, mere_attenuation(self->model, discard, steps, &share));
    return ok ? PyFloat_FromDouble(share) : NULL;
}

FUNCTION(compare_apertures) {
    engine *self = NULL;
    mere_array factors;
    size_t discard = 0, steps = 0, best = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", as_engine, &self, as_matrix, &factors, as_size,
                          &discard, as_size, &steps) ||
        !has_shape(&factors, factors.rows, 1, "the factors")) {
        return NULL;
    }
    call c;
    PyObject *out = begin_with(&c, &self->calls, READS, Py_None, new_vector(factors.rows));
    if (out) {
        out = end_with(&c,
                       mere_compare_apertures(self->model, discard, steps, factors.rows,
                                              factors.values, values_of(out), &best),
                       out);
    }
    return out ? Py_BuildValue("nN", (Py_ssize_t)best, out) : NULL;
}

static mere_status fit_filtered(const fitting *fit, double aperture, double *conceptors) {
    const mere_status status = mere_fit_filtered(
        fit->engine->model, fit->data.series, fit->data.count, aperture, &fit->options, conceptors);
    return keep_sums(fit->engine, status, NULL);
}

// Takes the arguments of any fit as a tuple, and then the aperture.
FUNCTION(fit_filtered) {
    PyObject *common = NULL;
    double aperture = 0;
    fitting fit;
    if (!PyArg_ParseTuple(args, "O!d", &PyTuple_Type, &common, &aperture) ||
        !begin_fitting(&fit, common, CHANGES)) {
        return NULL;
    }
    const size_t n = fit.engine->features;
    const size_t rows = fit.data.count * n;
    double *conceptors = calloc(rows, n * sizeof *conceptors);
    const mere_status status = conceptors ? fit_filtered(&fit, aperture, conceptors) : MERE_OK;
    PyObject *out = NULL;
    if (end_fitting(&fit, status)) {
        out = conceptors ? copy_matrix(rows, n, conceptors) : PyErr_NoMemory();
    }
    free(conceptors);
    return out;
}

PyMethodDef conceptors_functions[] = {
    ENTRY(correlation),
    ENTRY(conceptor),
    ENTRY(conceptor_adapt),
    ENTRY(conceptor_not),
    ENTRY(conceptor_singular_values),
    ENTRY(conceptor_quota),
    ENTRY(conceptor_combine),
    ENTRY(conceptor_morph),
    ENTRY(store_patterns),
    ENTRY(set_conceptor),
    ENTRY(filter_features),
    ENTRY(attenuation),
    ENTRY(compare_apertures),
    ENTRY(fit_filtered),
    {0},
};
