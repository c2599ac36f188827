// What a caller can learn about a model.
#include "layers/readouts/online.h"
#include "model/model.h"

#include <string.h>

bool mere_model_walk(const mere_model *model, mere_layer_visitor visit, void *context) {
    return mere_layer_walk(model->body, 0, visit, context) &&
           mere_layer_walk(model->readout, 0, visit, context);
}

static size_t matrix_bytes(const mere_matrix *matrix, mere_target target) {
    const size_t index = matrix->cols > UINT16_MAX ? sizeof(uint32_t) : sizeof(uint16_t);
    return mere_matrix_entries(matrix) * (mere_real_size(target) + (matrix->starts ? index : 0));
}

static bool add_up(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    mere_model_info *info = context;
    info->neurons += layer->neurons + layer->parts * layer->part_neurons;
    info->multiply_adds += layer->multiply_adds;
    info->state_size += layer->needs.state + layer->needs.history;
    info->layer_count += layer->spec != NULL;
    for (const mere_held *held = layer->spec && layer->parts ? layer->spec->held : NULL; held;
         held = held->next) {
        info->bytes += matrix_bytes(held->matrix, layer->target);
    }
    for (const mere_option *o = layer->ops->kind.options; layer->spec && o && o->name; o++) {
        const mere_matrix *held = mere_spec_held(layer->spec, o->name);
        // the penalties shape a fit, but running does not read them
        if (held && strcmp(o->name, "penalty_scale") != 0) {
            info->bytes += matrix_bytes(held, layer->target);
        }
    }
    return true;
}

mere_model_info mere_model_about(const mere_model *model) {
    const mere_layer_ops *readout = model->readout ? model->readout->ops : NULL;
    mere_model_info info = {.inputs = model->inputs,
                            .features = model->features,
                            .outputs = model->outputs,
                            .has_readout = readout != NULL,
                            .ready = !readout || model->readout->packed,
                            .online = readout == &mere_rls_ops || readout == &mere_lms_ops};
    mere_model_walk(model, add_up, &info);
    return info;
}

static bool add_cost(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    const size_t per_activation = 4;
    *(double *)context += (double)(layer->multiply_adds + per_activation * layer->neurons) +
                          (double)layer->outputs / 2;
    return true;
}

double mere_model_cost(const mere_model *model) {
    double cost = 20;  // of the calls alone
    mere_model_walk(model, add_cost, &cost);
    return cost;
}

const mere_spec *mere_model_spec(const mere_model *model) {
    return model->spec;
}

mere_scaling mere_model_scaling(const mere_model *model) {
    const double *inputs = model->input_scaling;
    const double *outputs = model->output_scaling;
    return (mere_scaling){inputs, inputs ? inputs + model->inputs : NULL, outputs,
                          outputs ? outputs + model->outputs : NULL};
}

typedef struct {
    size_t remaining, depth;
    mere_layer *found;
} search;

static bool count_down(mere_layer *layer, size_t depth, void *context) {
    search *wanted = context;
    if (layer->spec && wanted->remaining-- == 0) {
        wanted->found = layer;
        wanted->depth = depth;
    }
    return !wanted->found;
}

mere_layer *mere_model_find_layer(const mere_model *model, size_t index) {
    search wanted = {.remaining = index};
    if (mere_model_walk(model, count_down, &wanted)) {
        mere_set_error("the model has no layer %zu", index);
    }
    return wanted.found;
}

mere_layer_info mere_model_layer(const mere_model *model, size_t index) {
    search wanted = {.remaining = index};
    if (mere_model_walk(model, count_down, &wanted)) {
        return (mere_layer_info){0};
    }
    const mere_layer *layer = wanted.found;
    return (mere_layer_info){layer->spec, wanted.depth, layer->inputs, layer->outputs,
                             layer->neurons};
}

mere_status mere_model_weights(const mere_model *model, size_t layer, const char *name,
                               mere_array *weights) {
    const mere_layer *found = mere_model_find_layer(model, layer);
    if (!found) {
        return MERE_EINVAL;
    }
    const mere_matrix *held = mere_spec_held(found->spec, name);
    if (!held) {
        return mere_fail(MERE_EINVAL, "layer %zu (%s) holds no \"%s\"%s", layer,
                         found->ops->kind.name, name,
                         found->ops->readout && !found->packed ? ": it is not fitted yet" : "");
    }
    *weights = mere_matrix_view(held);
    return MERE_OK;
}
