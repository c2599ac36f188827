#include "model/parts.h"

#include "model/state.h"

#include <stdio.h>
#include <string.h>

enum { NAME_ROOM = 128 };

bool mere_has_parts(const mere_spec *layer) {
    return layer && (layer->kind->options == mere_field_table ||
                     layer->kind->options == mere_ensemble_table);
}

mere_spec *const *mere_part_pattern(const mere_spec *layer) {
    return *(mere_spec *const **)mere_option_field(layer, mere_find_option(layer->kind, "layers"));
}

size_t mere_scaling_period(const mere_model *model) {
    const mere_spec *layer = model->readout->spec;
    for (; mere_has_parts(layer); layer = mere_part_pattern(layer)[0]) {
        const mere_field_options *field = layer->options;
        if (layer->kind->options == mere_field_table && field->shared) {
            return field->channels;
        }
    }
    return 0;
}

// ---- Matrices, between the whole and a part

typedef struct {
    mere_spec *whole;
    size_t part, layer;
    bool keeping;
} exchange;

static mere_status exchange_held(exchange *e, mere_spec *layer) {
    char name[NAME_ROOM];
    const size_t prefix = (size_t)snprintf(name, sizeof name, "%zu.%zu.", e->part, e->layer++);
    // a file must hold every matrix, or its numbers could have any size drawn
    layer->complete = !e->keeping && e->whole->complete;
    for (const mere_held *held = (e->keeping ? layer : e->whole)->held; held; held = held->next) {
        if (e->keeping) {
            snprintf(name + prefix, sizeof name - prefix, "%s", held->name);
            MERE_TRY(mere_spec_hold(e->whole, name, mere_matrix_share(held->matrix)));
        } else if (strncmp(held->name, name, prefix) == 0) {
            MERE_TRY(mere_spec_hold(layer, held->name + prefix, mere_matrix_share(held->matrix)));
        }
    }
    return MERE_OK;
}

static mere_status exchange_inside(exchange *e, const mere_spec *spec) {
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        const bool nests = o->type == MERE_LAYER || o->type == MERE_LAYERS;
        mere_spec *layer = NULL;
        for (size_t i = 0; nests && (layer = mere_option_child(spec, o, i)); i++) {
            MERE_TRY(exchange_held(e, layer));
            MERE_TRY(exchange_inside(e, layer));
        }
    }
    return MERE_OK;
}

mere_status mere_part_keep(const mere_layer *whole, size_t index, const mere_model *part) {
    return exchange_inside(&(exchange){whole->spec, index, .keeping = true}, part->spec);
}

// ---- Building

static mere_spec *describe(const mere_layer *whole, const mere_tiling *tiling, size_t index) {
    mere_spec *const *pattern = mere_part_pattern(whole->spec);
    size_t count = 0;
    while (pattern[count]) {
        count++;
    }
    mere_spec **layers = mere_alloc(count + 1, sizeof(mere_spec *));
    if (!layers) {
        return mere_spec_failed(NULL, MERE_ENOMEM);
    }
    for (size_t i = 0; i < count; i++) {
        layers[i] = mere_spec_copy(pattern[i]);
    }
    mere_spec *network =
        mere_network(layers, .inputs = tiling->inputs, .outputs = tiling->outputs,
                     .seed = whole->seed + index, .precision = whole->target.precision);
    free(layers);
    const mere_status status =
        network->kind ? exchange_inside(&(exchange){whole->spec, .part = index}, network) : MERE_OK;
    return status == MERE_OK ? network : mere_spec_failed(network, status);
}

mere_status mere_part_new(const mere_layer *whole, const mere_tiling *tiling, size_t index,
                          mere_model **part) {
    return mere_model_new(describe(whole, tiling, tiling->shared ? 0 : index), part);
}

static mere_matrix *pick_scaling(const double *scaling, size_t width, size_t count,
                                 const uint32_t *columns) {
    mere_matrix *picked = scaling ? mere_matrix_dense(2, count) : NULL;
    if (picked) {
        mere_pick_columns(2, width, scaling, count, columns, picked->values);
    }
    return picked;
}

mere_status mere_part_take_scaling(const mere_model *model, const mere_tiling *tiling, size_t index,
                                   mere_model *part) {
    mere_matrix *inputs = pick_scaling(model->input_scaling, model->inputs, tiling->inputs,
                                       mere_tile_inputs(tiling, index));
    mere_matrix *outputs = pick_scaling(model->output_scaling, model->outputs, tiling->outputs,
                                        mere_tile_outputs(tiling, index));
    const bool made = !inputs == !model->input_scaling && !outputs == !model->output_scaling;
    MERE_TRY(mere_model_set_scaling(part, inputs, outputs));
    return made ? MERE_OK : MERE_ENOMEM;
}

// ---- Taking a part out

static void pick_state(const mere_state *from, mere_layout at, const uint32_t *columns,
                       size_t count, mere_state *to, mere_layout to_at) {
    for (size_t k = 0; k < count; k++) {
        mere_real_set(to->target, to->memory.state, to_at.state + k,
                      mere_real_get(from->target, from->memory.state, at.state + columns[k]));
    }
}

static mere_status share_state(const mere_model *model, const mere_state *state,
                               const mere_tiling *tiling, size_t index, const mere_model *part,
                               mere_state **share) {
    MERE_TRY(mere_state_check(model, state));
    MERE_TRY(mere_state_new(part, share));
    const size_t bytes = mere_part_reals(part) * state->memory.feature;
    const char *all = mere_layer_state(model->readout, &state->memory).data;
    if (model->readout->packed) {
        memcpy((*share)->memory.state, all + index * bytes, bytes);
    }
    (*share)->memory.clock[0] = state->memory.clock[0];
    pick_state(state, model->known_input, mere_tile_inputs(tiling, index), tiling->inputs, *share,
               part->known_input);
    pick_state(state, model->last_output, mere_tile_outputs(tiling, index), tiling->outputs, *share,
               part->last_output);
    return MERE_OK;
}

size_t mere_model_parts(const mere_model *model) {
    return model && model->readout ? model->readout->parts : 0;
}

mere_status mere_check_whole(const mere_model *model, const char *changed) {
    return mere_model_parts(model) == 0
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the %s cannot be %s as a whole, though its parts can",
                           model->readout->ops->kind.name, changed);
}

mere_status mere_model_part(const mere_model *model, const mere_state *state, size_t index,
                            mere_model **part, mere_state **part_state) {
    mere_model *made = NULL;
    mere_state *share = NULL;
    mere_tiling tiling = {0};
    mere_status status =
        index < mere_model_parts(model)
            ? mere_tiling_init(&tiling, model->readout->spec, model->inputs, model->outputs)
            : mere_fail(MERE_EINVAL, "the model has %zu parts, so none is number %zu",
                        mere_model_parts(model), index);
    status = status == MERE_OK ? mere_part_new(model->readout, &tiling, index, &made) : status;
    status = status == MERE_OK ? mere_part_take_scaling(model, &tiling, index, made) : status;
    if (status == MERE_OK && state && part_state) {
        status = share_state(model, state, &tiling, index, made, &share);
    }
    free(tiling.columns);
    if (status != MERE_OK) {
        mere_state_free(share);
        mere_model_free(made);
    }
    *part = status == MERE_OK ? made : NULL;
    if (part_state) {
        *part_state = status == MERE_OK ? share : NULL;
    }
    return status;
}
