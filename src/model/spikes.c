// What a caller can learn about the spikes of a model.
#include "layers/spiking/spiking.h"
#include "model/advance.h"

#include <math.h>

const mere_layer *mere_find_spiking(const mere_model *model, size_t index) {
    const mere_layer *layer = mere_model_find_layer(model, index);
    if (layer && !mere_is_spiking(layer)) {
        mere_set_error("layer %zu (%s) is not a spiking layer", index, layer->ops->kind.name);
        return NULL;
    }
    return layer;
}

static mere_status copy_out(const mere_model *model, const mere_state *state, size_t index,
                            const void *(*plane_of)(const mere_layer *, const mere_memory *),
                            double *values) {
    if (!model || !values) {
        return mere_fail(MERE_EINVAL, "the model or an array is NULL");
    }
    MERE_TRY(mere_state_check(model, state));
    const mere_layer *layer = mere_find_spiking(model, index);
    if (!layer) {
        return MERE_EINVAL;
    }
    const void *plane = plane_of(layer, &state->memory);
    for (size_t i = 0; i < layer->neurons; i++) {
        values[i] = mere_real_get(layer->target, plane, i);
    }
    return MERE_OK;
}

mere_status mere_state_spikes(const mere_model *model, const mere_state *state, size_t layer,
                              double *flags) {
    return copy_out(model, state, layer, mere_spiking_flags, flags);
}

mere_status mere_state_spike_counts(const mere_model *model, const mere_state *state, size_t layer,
                                    double *counts) {
    return copy_out(model, state, layer, mere_spiking_counts, counts);
}

static mere_status count_spikes(const mere_model *model, const mere_layer *layer,
                                const mere_memory *memory, const mere_series *series,
                                double *spikes) {
    for (size_t row = 0; row < series->rows; row++) {
        MERE_TRY(mere_advance_row(model, memory, series, row));
        *spikes += mere_spiking_total(layer, memory);
    }
    return MERE_OK;
}

mere_status mere_firing_rate(const mere_model *model, size_t layer, size_t rows,
                             const double *inputs, double *rate) {
    if (!model || !inputs || !rate || rows == 0) {
        return mere_fail(MERE_EINVAL, "a firing rate needs a model and 1 row or more");
    }
    const mere_layer *found = mere_find_spiking(model, layer);
    if (!found) {
        return MERE_EINVAL;
    }
    mere_state *state = NULL;
    MERE_TRY(mere_state_new(model, &state));
    double spikes = 0;
    const mere_status status =
        count_spikes(model, found, &state->memory, &(mere_series){rows, inputs, NULL}, &spikes);
    mere_state_free(state);
    if (status == MERE_OK) {
        const mere_spiking_options *given = found->options;
        *rate = spikes / ((double)rows * (double)given->micro_steps * (double)found->neurons);
    }
    return status;
}

typedef struct {
    const mere_model *model;
    const mere_series *series;
    size_t index, neurons;
    double firing;  // neurons a micro step
    mere_status status;
} census;

static bool add_firing(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    census *all = context;
    if (mere_is_spiking(layer)) {
        double rate = 0;
        all->status =
            mere_firing_rate(all->model, all->index, all->series->rows, all->series->inputs, &rate);
        all->neurons += layer->neurons;
        all->firing += rate * (double)layer->neurons;
    }
    all->index += layer->spec != NULL;
    return all->status == MERE_OK;
}

mere_status mere_overall_firing_rate(const mere_model *model, const mere_series *series,
                                     double *rate) {
    enum { ENOUGH_ROWS = 1000 };
    const size_t rows = mere_min(series->rows, ENOUGH_ROWS);
    const mere_series end = {rows, series->inputs + (series->rows - rows) * model->inputs, NULL};
    census all = {.model = model, .series = &end, .status = MERE_OK};
    if (rows > 0) {
        mere_model_walk(model, add_firing, &all);
    }
    *rate = all.neurons > 0 ? all.firing / (double)all.neurons : NAN;
    return all.status;
}
