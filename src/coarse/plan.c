// Finds the groups, and follows them through the layers to every place where they are read.
#include "coarse/plan.h"

#include "finetune/probe.h"
#include "forecast/walk.h"
#include "layers/trace.h"

// A node's mark is how many places before it its group's first neuron stands. Layers pass neurons
// on in whole blocks, so that also holds among any later layer's inputs.
#define SCRAMBLED SIZE_MAX

typedef struct {
    mere_coarse_plan *plan;
    size_t *marks;
    size_t marked;
} follower;

static mere_status group_signals(const follower *f, const mere_signal *signals, size_t count,
                                 mere_grouping *grouping, bool *scrambled) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = mere_max(largest, f->marks[signals[i].node]);
    }
    *grouping = mere_ungrouped(count);
    *scrambled = largest == SCRAMBLED;
    if (largest == 0 || *scrambled) {
        return MERE_OK;
    }
    size_t *of = grouping->of = mere_alloc(count, sizeof *of);
    grouping->after = 0;
    for (size_t i = 0; of && i < count; i++) {
        const size_t back = f->marks[signals[i].node];
        of[i] = back ? of[i - back] : grouping->after++;
    }
    return of ? MERE_OK : MERE_ENOMEM;
}

static mere_status mark_neurons(const follower *f, const mere_grouping *neurons,
                                const mere_signal *out) {
    size_t *firsts = mere_alloc(neurons->after, sizeof *firsts);
    for (size_t i = neurons->before; firsts && i-- > 0;) {
        firsts[mere_group_of(neurons, i)] = i;
    }
    for (size_t i = 0; firsts && i < neurons->before; i++) {
        f->marks[out[i].node] = i - firsts[mere_group_of(neurons, i)];
    }
    const mere_status status = firsts ? MERE_OK : MERE_ENOMEM;
    free(firsts);
    return status;
}

// Whether the nodes from `first` on are all constants.
static bool adds_only_constants(const mere_circuit *circuit, size_t first) {
    bool constant = true;
    for (const mere_node *node = circuit->nodes + first;
         node < circuit->nodes + circuit->node_count; node++) {
        constant &= !node->given;
        for (size_t k = node->first; k < node->end; k++) {
            constant &= circuit->links[k].from.node == MERE_ONE.node;
        }
    }
    return constant;
}

// What a nonlinear layer passes on unchanged also moves, so every output gets a new node.
static void scramble(mere_tracer *tracer, const mere_layer *layer, mere_signal *out) {
    const mere_signal lost = mere_trace_node(tracer, MERE_IDENTITY);
    for (size_t i = 0; i < layer->outputs; i++) {
        out[i] = lost;
    }
}

static mere_status mark_new_nodes(follower *f, const mere_tracer *tracer, size_t mark) {
    MERE_TRY(tracer->status);
    const size_t count = tracer->circuit.node_count;
    size_t *marks = mere_alloc(count, sizeof *marks);
    if (!marks) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < count; i++) {
        marks[i] = i < f->marked ? f->marks[i] : mark;
    }
    free(f->marks);
    *f = (follower){f->plan, marks, count};
    return MERE_OK;
}

static mere_status follow(follower *f, mere_tracer *tracer, const mere_layer *layer,
                          mere_wiring wiring) {
    mere_layer_plan *part = &f->plan->layers[mere_layer_number(f->plan->model, layer)];
    MERE_TRY(group_signals(f, wiring.in, layer->inputs, &part->inputs, &part->scrambled));
    const bool scrambles = layer->neurons == 0 && layer->child_count == 0 &&
                           (part->inputs.of || part->scrambled) &&
                           !adds_only_constants(&tracer->circuit, f->marked);
    if (scrambles) {
        f->plan->scrambler = f->plan->scrambler ? f->plan->scrambler : layer;
        scramble(tracer, layer, wiring.out);
    }
    MERE_TRY(mark_new_nodes(f, tracer, scrambles ? SCRAMBLED : 0));
    if (!layer->ops->trace && layer->child_count == 1) {
        // it replays its child, whose outputs are its own
        mere_trace_child(tracer, layer->children[0], wiring, wiring.in, wiring.out);
        return tracer->status;
    }
    return layer->neurons > 0 ? mark_neurons(f, &part->neurons, wiring.out) : MERE_OK;
}

static void watch(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring) {
    if (layer->spec) {
        tracer->status = follow(tracer->watcher, tracer, layer, wiring);
    }
}

static mere_status follow_groups(mere_coarse_plan *plan) {
    const mere_layer *body = plan->model->body;
    follower f = {.plan = plan};
    mere_tracer tracer = {.outline = true, .watch = watch, .watcher = &f};
    mere_trace_node(&tracer, MERE_IDENTITY);  // MERE_ONE
    mere_signal *inputs = mere_trace_signals(&tracer, body->inputs);
    tracer.outputs = mere_trace_signals(&tracer, body->outputs);
    for (size_t i = 0; inputs && i < body->inputs; i++) {
        inputs[i] = mere_trace_node(&tracer, MERE_IDENTITY);
    }
    mere_status status = mark_new_nodes(&f, &tracer, 0);
    if (status == MERE_OK) {
        mere_trace_layer(&tracer, body, (mere_wiring){inputs, inputs, tracer.outputs});
        status = tracer.status;
    }
    if (status == MERE_OK) {
        bool scrambled = false;
        status = group_signals(&f, tracer.outputs, body->outputs, &plan->features, &scrambled);
    }
    mere_tracer_release(&tracer);
    free(inputs);
    free(f.marks);
    return status;
}

mere_status mere_check_mergeable(const mere_model *model) {
    if (mere_model_predictors(model)) {
        return mere_fail(MERE_EINVAL,
                         "an ensemble of predictors cannot be coarse-grained: shrink it, or fit a "
                         "network by stating its neurons or its description");
    }
    for (size_t i = 0, count = mere_model_about(model).layer_count; i < count; i++) {
        const mere_layer *layer = mere_model_find_layer(model, i);
        if (layer->neurons > 0 && !layer->ops->neuron_ops) {
            return mere_fail(MERE_EINVAL,
                             "layer %zu (%s) cannot be coarse-grained, since no weights join its "
                             "neurons: shrink the model instead",
                             i, layer->ops->kind.name);
        }
    }
    return MERE_OK;
}

static mere_status check_options(const mere_coarse_options *options) {
    if (options->by_threshold && !(options->threshold >= 0)) {
        return mere_fail(MERE_EINVAL, "the threshold must be 0 or more, not %g",
                         options->threshold);
    }
    if (!options->by_threshold && !(options->top >= 0 && options->top <= 1)) {
        return mere_fail(MERE_EINVAL, "the top fraction must be from 0 to 1, not %g", options->top);
    }
    return MERE_OK;
}

static mere_status group_neurons(mere_coarse_plan *plan, const mere_coarse_options *options,
                                 mere_layer_plan *part) {
    const mere_matrix *weights = mere_spec_held(part->layer->spec, "weights");
    const double threshold =
        options->by_threshold ? options->threshold : mere_top_threshold(weights, options->top);
    MERE_TRY(mere_find_groups(weights, threshold, options->progress, &part->neurons));
    plan->threshold = plan->neurons == 0 ? threshold : plan->threshold;
    plan->neurons += part->neurons.before;
    plan->groups += part->neurons.after;
    return MERE_OK;
}

mere_status mere_coarse_plan_init(mere_coarse_plan *plan, const mere_model *model,
                                  const mere_coarse_options *options) {
    *plan = (mere_coarse_plan){.model = model, .threshold = NAN};
    MERE_TRY(check_options(options));
    MERE_TRY(mere_check_mergeable(model));
    const size_t count = mere_model_about(model).layer_count;
    if (!(plan->layers = mere_alloc(count, sizeof *plan->layers))) {
        return MERE_ENOMEM;
    }
    plan->count = count;
    for (size_t i = 0; i < count; i++) {
        mere_layer_plan *part = &plan->layers[i];
        part->layer = mere_model_find_layer(model, i);
        MERE_TRY(part->layer->neurons > 0 ? group_neurons(plan, options, part) : MERE_OK);
    }
    return follow_groups(plan);
}

void mere_coarse_plan_release(mere_coarse_plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->layers[i].neurons.of);
        free(plan->layers[i].inputs.of);
    }
    free(plan->layers);
    free(plan->features.of);
}
