// Builds the merged model, and carries a state over to it.
#include "coarse/plan.h"
#include "layers/spiking/spiking.h"
#include "shrink/cut.h"

#include <string.h>

mere_status mere_loose_copy(const mere_model *model, mere_model **copy) {
    MERE_TRY(mere_model_copy(model, copy));
    mere_spec *network = (*copy)->spec;
    MERE_TRY(mere_spec_set_count(network, "inputs", model->inputs));
    for (size_t i = 0, count = mere_model_about(model).layer_count; i < count; i++) {
        MERE_TRY(mere_spec_unset(mere_model_find_layer(*copy, i)->spec, "inputs"));
    }
    return model->readout ? mere_model_clear_readout(*copy) : mere_spec_unset(network, "outputs");
}

// Lets the layer's own slot settle its size and options, as if only the first neurons stayed.
static mere_status resize(const mere_layer *layer, size_t neurons) {
    size_t *kept = mere_alloc(neurons, sizeof *kept);
    for (size_t i = 0; kept && i < neurons; i++) {
        kept[i] = i;
    }
    const mere_status status =
        kept ? layer->ops->neuron_ops->keep(layer, kept, neurons) : MERE_ENOMEM;
    free(kept);
    return status;
}

static mere_status merge_option(const mere_layer_plan *part, const mere_option *option,
                                mere_spec *spec) {
    const mere_matrix *old = mere_spec_held(part->layer->spec, option->name);
    const bool from_input = strcmp(option->name, "input_weights") == 0;
    const bool from_output = strcmp(option->name, "feedback_weights") == 0;
    const bool is_vector = !from_input && !from_output && old->cols == 1;
    const mere_grouping apart = mere_ungrouped(old->cols);
    const mere_grouping *columns = from_input                 ? &part->inputs
                                   : from_output || is_vector ? &apart
                                                              : &part->neurons;
    const bool is_constant =
        is_vector && mere_option_child(spec, option, 0)->kind != &mere_array_kind;
    if (is_constant || (!part->neurons.of && !columns->of)) {
        return MERE_OK;
    }
    return mere_spec_set_spec(spec, option->name,
                              mere_spec_of_matrix(mere_merge_matrix(old, &part->neurons, columns)));
}

static mere_status merge_layer(const mere_layer_plan *part, const mere_layer *layer) {
    MERE_TRY(part->neurons.of ? resize(layer, part->neurons.after) : MERE_OK);
    for (const mere_option *o = layer->ops->kind.options; o->name; o++) {
        if (o->type == MERE_WEIGHTS && mere_spec_held(part->layer->spec, o->name)) {
            MERE_TRY(merge_option(part, o, layer->spec));
        }
    }
    return part->scrambled ? mere_redraw_input_weights(layer->spec) : MERE_OK;
}

static mere_status inherit_readout(const mere_coarse_plan *plan, mere_spec *to) {
    const mere_spec *from = plan->model->readout->spec;
    const mere_matrix *weights = mere_spec_held(from, "weights");
    mere_matrix *bias = mere_spec_held(from, "bias");
    if (!weights || plan->scrambler) {
        return MERE_OK;
    }
    const mere_grouping outputs = mere_ungrouped(weights->rows);
    MERE_TRY(mere_spec_hold(to, "weights", mere_merge_matrix(weights, &outputs, &plan->features)));
    return bias ? mere_spec_hold(to, "bias", mere_matrix_share(bias)) : MERE_OK;
}

mere_status mere_coarse_model(const mere_coarse_plan *plan, mere_model **small) {
    if (plan->groups == plan->neurons) {
        return mere_model_copy(plan->model, small);
    }
    MERE_TRY(mere_loose_copy(plan->model, small));
    for (size_t i = 0; i < plan->count; i++) {
        const mere_layer *layer = mere_model_find_layer(*small, i);
        MERE_TRY(layer->neurons > 0 ? merge_layer(&plan->layers[i], layer) : MERE_OK);
    }
    MERE_TRY(plan->model->readout ? inherit_readout(plan, (*small)->readout->spec) : MERE_OK);
    return mere_rebuild_smaller(plan->model, *small);
}

// ---- The state

// `from` is any number of rows as wide as the grouping.
static mere_status average_rows(mere_target target, mere_view to, mere_view from,
                                const mere_grouping *grouping) {
    if (!grouping->of) {
        mere_view_copy(&to, &from);
        return MERE_OK;
    }
    const size_t rows = from.width / grouping->before;
    const mere_grouping apart = mere_ungrouped(rows);
    mere_matrix *values = mere_matrix_dense(grouping->before, rows);
    for (size_t k = 0; values && k < from.width; k++) {
        values->values[k % grouping->before * rows + k / grouping->before] =
            mere_real_get(target, from.data, k);
    }
    mere_matrix *means = values ? mere_merge_matrix(values, grouping, &apart) : NULL;
    for (size_t k = 0; means && k < to.width; k++) {
        mere_real_set(target, to.data, k,
                      means->values[k % grouping->after * rows + k / grouping->after]);
    }
    const mere_status status = means ? MERE_OK : MERE_ENOMEM;
    mere_matrix_free(values);
    mere_matrix_free(means);
    return status;
}

static mere_status carry_layer(const mere_layer_plan *part, const mere_memory *from,
                               const mere_layer *layer, const mere_memory *to) {
    const mere_layer *old = part->layer;
    if (mere_is_spiking(old) && part->neurons.of) {
        return mere_spiking_carry_state(layer, to, old, from, part->neurons.of);
    }
    // a cell holds rows of its neurons, and a layer that passes its inputs on holds rows of those
    const mere_grouping *grouping = old->neurons > 0 ? &part->neurons : &part->inputs;
    const bool opaque = old->neurons == 0 && !old->ops->trace && old->child_count == 0;
    if (old->neurons == 0 && (part->scrambled || (opaque && grouping->of))) {
        return MERE_OK;
    }
    MERE_TRY(average_rows(old->target, mere_layer_state(layer, to), mere_layer_state(old, from),
                          grouping));
    return average_rows(old->target, mere_layer_history(layer, to), mere_layer_history(old, from),
                        grouping);
}

mere_status mere_coarse_state(const mere_coarse_plan *plan, const mere_state *from,
                              const mere_model *small, mere_state *to) {
    const mere_model *model = plan->model;
    for (size_t i = 0; i < plan->count; i++) {
        MERE_TRY(carry_layer(&plan->layers[i], &from->memory, mere_model_find_layer(small, i),
                             &to->memory));
    }
    to->memory.clock[0] = from->memory.clock[0];
    const mere_view known = mere_model_state(&from->memory, model->known_input, model->inputs);
    const mere_view to_known = mere_model_state(&to->memory, small->known_input, small->inputs);
    mere_view_copy(&to_known, &known);
    if (!model->readout && plan->scrambler) {
        return MERE_OK;
    }
    const mere_grouping outputs = model->readout ? mere_ungrouped(model->outputs) : plan->features;
    return average_rows(
        model->target, mere_model_state(&to->memory, small->last_output, small->outputs),
        mere_model_state(&from->memory, model->last_output, model->outputs), &outputs);
}
