// Readouts that learn row by row.
#include "train.h"

FUNCTION(learn) {
    engine *self = NULL;
    mere_array in, wanted;
    int features = false;
    PyObject *progress = NULL;
    call c;
    mere_fit_options options = {.progress = &c.progress};
    if (!PyArg_ParseTuple(args, "O&O&O&pO&O", as_engine, &self, as_matrix, &in, as_matrix, &wanted,
                          &features, as_size, &options.warmup, &progress) ||
        !check_width(in.cols, features ? self->features : self->inputs,
                     features ? "features" : "inputs") ||
        !check_width(wanted.cols, self->outputs, "outputs")) {
        return NULL;
    }
    if (in.rows != wanted.rows) {
        return PyErr_Format(PyExc_ValueError, "there are %zu rows, but %zu of targets", in.rows,
                            wanted.rows);
    }
    PyObject *out =
        begin_with(&c, &self->calls, CHANGES, progress, new_matrix(in.rows, self->outputs));
    if (!out) {
        return NULL;
    }
    const mere_series series = {in.rows, in.values, wanted.values};
    const mere_status status =
        features ? mere_learn_features(self->model, &series, values_of(out))
                 : mere_learn(self->model, self->state, &series, &options, values_of(out));
    return end_with(&c, status, out);
}

// A copy learns, so that a failure in a later series changes nothing.
static mere_status teach_copy(const fitting *fit, mere_model **copy, mere_state **state) {
    const engine *self = fit->engine;
    const series_list *data = &fit->data;
    TRY(mere_model_copy(self->model, copy));
    TRY(mere_state_new(*copy, state));
    TRY(mere_state_copy(*state, self->state));
    if (!mere_model_about(*copy).ready) {
        TRY(mere_fit_scaling(*copy, data->series, data->count, &fit->options));
    }
    for (size_t s = 0; s < data->count; s++) {
        TRY(goes_on(fit) ? MERE_OK : mere_reset(*copy, *state));
        TRY(mere_learn(*copy, *state, &data->series[s], &fit->options, NULL));
    }
    return mere_state_copy(self->state, *state);
}

mere_status learn_further(const fitting *fit) {
    mere_model *copy = NULL;
    mere_state *state = NULL;
    const mere_status status = teach_copy(fit, &copy, &state);
    mere_state_free(state);
    if (status == MERE_OK) {
        mere_model_free(fit->engine->model);
        fit->engine->model = copy;
    } else {
        mere_model_free(copy);
    }
    return status;
}

PyMethodDef learn_functions[] = {ENTRY(learn), {0}};
