#include "forecast/priors.h"

#include "forecast/walk.h"

enum { SERIES_FOR_A_MEAN = 5 };

typedef struct {
    size_t known;
    double *effects, *variances;  // series x targets x known
} estimates;

static mere_status set_vector(mere_layer *layer, const char *name, mere_matrix *values) {
    const size_t length = values ? values->rows : 0;
    MERE_TRY(mere_spec_set_spec(layer->spec, name, mere_spec_of_matrix(values)));
    MERE_TRY(mere_layer_draw_vector(layer, name, length));
    return mere_layer_repack(layer);
}

// The mean distance of an input from its series' mean, doubled, so that a flag's is at most 1.
static double typical_move(const mere_data *data, size_t column) {
    double move = 0;
    double count = 0;
    for (const mere_series *s = data->series; s < data->series + data->count; s++) {
        double mean = 0;
        double known = 0;
        for (size_t row = 0; row < s->rows; row++) {
            const double value = s->inputs[row * data->inputs + column];
            mean += isnan(value) ? 0 : (value - mean) / ++known;
        }
        for (size_t row = 0; row < s->rows; row++) {
            const double apart = fabs(s->inputs[row * data->inputs + column] - mean);
            move += apart > 0 ? (2 * apart - move) / ++count : 0;
        }
    }
    return move > 0 && isfinite(move) ? move : 1;
}

static mere_status learn_series(mere_walker *w, void *context) {
    const estimates *e = context;
    MERE_TRY(mere_walk_to(w, w->data->series[w->series].rows));
    const mere_predictor_view view = mere_walk_view(w, w->state);
    const size_t first = (w->series * w->data->targets + w->target) * e->known;
    for (size_t i = 0; i < e->known; i++) {
        e->effects[first + i] = mere_real_get(w->model->target, view.effects, i);
        e->variances[first + i] =
            mere_real_get(w->model->target, view.covariance, i * (e->known + 2));
    }
    return MERE_OK;
}

// By the method of moments, over the series in which the input has moved.
static void pool(const estimates *e, size_t count, size_t input, bool alike, double *mean,
                 double *variance) {
    double informed = 0;
    double sum = 0;
    double squares = 0;
    double noise = 0;
    for (size_t at = input; at < count * e->known; at += e->known) {
        if (e->variances[at] < 0.9 && (e->variances[at] != 0 || e->effects[at] != 0)) {
            informed++;
            sum += e->effects[at];
            squares += e->effects[at] * e->effects[at];
            noise += e->variances[at];
        }
    }
    *mean = alike && informed >= SERIES_FOR_A_MEAN ? sum / informed : 0;
    const double scatter = informed > 0 ? fmax(squares / informed - *mean * *mean, 0) : 1;
    const double real = fmax(scatter - 2 * noise / fmax(informed, 1), scatter / 10);
    *variance = fmin(real + 0.01 * *mean * *mean, 1e6);
}

static mere_status set_priors(const mere_data *data, const estimates *e, mere_layer *layer) {
    mere_matrix *means = mere_matrix_dense(e->known, 1);
    mere_matrix *variances = mere_matrix_dense(e->known, 1);
    for (size_t i = 0; means && variances && i < e->known; i++) {
        pool(e, data->count * data->targets, i, data->targets == 1, &means->values[i],
             &variances->values[i]);
    }
    const mere_status status = set_vector(layer, "effect", means);
    if (status != MERE_OK) {
        mere_matrix_free(variances);
        return status;
    }
    return set_vector(layer, "variance", variances);
}

mere_status mere_choose_priors(const mere_panel *panel, mere_model *model) {
    const mere_data *data = &panel->data;
    mere_layer *layer = mere_predictor_find(model->body, MERE_KNOWN_INPUTS);
    const size_t known = layer ? ((const mere_known_inputs_options *)layer->options)->known : 0;
    if (known != data->known) {
        return mere_fail(MERE_EINVAL,
                         "the description has %zu inputs known ahead, but the data has %zu", known,
                         data->known);
    }
    if (!layer || mere_spec_has(layer->spec, "scale") || mere_spec_has(layer->spec, "effect") ||
        mere_spec_has(layer->spec, "variance")) {
        return MERE_OK;
    }
    mere_matrix *scales = mere_matrix_dense(known, 1);
    for (size_t i = 0; scales && i < known; i++) {
        scales->values[i] = typical_move(data, data->inputs - known + i);
    }
    MERE_TRY(set_vector(layer, "scale", scales));
    const size_t count = data->count * data->targets * known;
    estimates e = {known, mere_alloc(count, 2 * sizeof(double)), NULL};
    MERE_TRY(e.effects ? MERE_OK : MERE_ENOMEM);
    e.variances = e.effects + count;
    mere_status status = mere_walk(model, data, learn_series, &e, panel->progress);
    status = status == MERE_OK ? set_priors(data, &e, layer) : status;
    free(e.effects);
    return status;
}
