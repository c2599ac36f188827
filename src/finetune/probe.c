#include "finetune/probe.h"

#include "kernels/transfer.h"
#include "model/advance.h"

// Stands in for a layer's table of slots, in a copy of the model.
typedef struct {
    mere_layer_ops ops;
    const mere_layer_ops *real;
    mere_glimpse glimpse;
} spy;

static void read_view(mere_target target, const mere_view *view, double *values) {
    mere_transfer_for(target)->store(values, view, 0, NULL);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const spy *s = (const spy *)layer->ops;
    const mere_neuron_ops *neuron_ops = s->real->neuron_ops;
    if (neuron_ops && neuron_ops->sent) {
        neuron_ops->sent(layer, block->memory, s->glimpse.sent);
    } else {
        mere_view state = mere_layer_state(layer, block->memory);
        state.width = layer->neurons;
        read_view(layer->target, &state, s->glimpse.sent);
    }
    s->real->forward(layer, block);
    read_view(layer->target, &block->in, s->glimpse.in);
    read_view(layer->target, &block->out, s->glimpse.out);
}

typedef struct {
    mere_model *model;
    mere_state *state;
    spy *spies;
    mere_glimpse *glimpses;
    double *inputs, *features, *feedback;
} probe;

static mere_status equip(probe *p, const mere_model *model, const mere_watcher *watcher) {
    MERE_TRY(mere_model_copy(model, &p->model));
    MERE_TRY(mere_state_new(p->model, &p->state));
    size_t reals = model->inputs + model->features + model->outputs;
    for (size_t i = 0; i < watcher->count; i++) {
        const mere_layer *layer = mere_model_find_layer(model, watcher->layers[i]);
        reals += layer->inputs + layer->outputs + layer->neurons;
    }
    p->spies = mere_alloc(watcher->count, sizeof *p->spies);
    p->glimpses = mere_alloc(watcher->count, sizeof *p->glimpses);
    p->inputs = mere_alloc(reals, sizeof(double));
    if (!p->spies || !p->glimpses || !p->inputs) {
        return MERE_ENOMEM;
    }
    p->features = p->inputs + model->inputs;
    p->feedback = p->features + model->features;
    double *room = p->feedback + model->outputs;
    for (size_t i = 0; i < watcher->count; i++) {
        mere_layer *layer = mere_model_find_layer(p->model, watcher->layers[i]);
        double *out = room + layer->inputs;
        p->glimpses[i] = (mere_glimpse){room, out, out + layer->outputs};
        room = out + layer->outputs + layer->neurons;
        p->spies[i] = (spy){*layer->ops, layer->ops, p->glimpses[i]};
        p->spies[i].ops.forward = forward;
        layer->ops = &p->spies[i].ops;
    }
    return MERE_OK;
}

static bool take_step(const probe *p, const mere_series *series, size_t row, mere_fault *fault) {
    const mere_model *model = p->model;
    const mere_memory *memory = &p->state->memory;
    const mere_pass pass = {.taught = model->feedback};
    const mere_view feedback = mere_model_state(memory, model->last_output, model->outputs);
    read_view(model->target, &feedback, p->feedback);
    if (!mere_feed(model, memory, 0, series, row, 1, pass, fault)) {
        return false;
    }
    const mere_view inputs = mere_model_buffer(memory, model->input, model->inputs, 1);
    read_view(model->target, &inputs, p->inputs);
    mere_advance(model, memory, 1, pass);
    return mere_collect(model, memory, 0, true, row, 0, 1, p->features, fault);
}

static mere_status watch(const probe *p, const mere_subset *subset, const mere_segment *segment,
                         const mere_watcher *watcher) {
    MERE_TRY(mere_reset(p->model, p->state));
    mere_probed_step moment = {0, 0, p->inputs, p->features, p->feedback, p->glimpses};
    for (size_t row = segment->start, next = segment->first; row < segment->end; row++) {
        mere_fault fault;
        if (!take_step(p, &subset->series[segment->series], row, &fault)) {
            return mere_fault_status(&fault, SIZE_MAX);
        }
        moment.clock = row - segment->start;
        moment.scored = subset->rows[next] == row ? next++ : SIZE_MAX;
        watcher->see(watcher->context, &moment);
    }
    return MERE_OK;
}

mere_status mere_probe(const mere_model *model, const mere_subset *subset,
                       const mere_segments *segments, const mere_watcher *watcher) {
    probe p = {0};
    mere_status status = equip(&p, model, watcher);
    for (size_t i = 0; status == MERE_OK && i < segments->count; i++) {
        status = watch(&p, subset, &segments->items[i], watcher);
    }
    mere_state_free(p.state);
    mere_model_free(p.model);
    free(p.spies);
    free(p.glimpses);
    free(p.inputs);
    return status;
}

size_t mere_layer_number(const mere_model *model, const mere_layer *layer) {
    size_t number = 0;
    while (mere_model_find_layer(model, number) != layer) {
        number++;
    }
    return number;
}
