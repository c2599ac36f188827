// Runs a predictor, or writes it as C: its preparation, the layers inside it, and its finish.
#include "layers/predictors/predictor.h"

#include "layers/code/code.h"

#include <predictor_sources.h>
#include <string.h>

typedef struct {
    mere_predictor_plan plan;
    const mere_predictor_kernel *kernel;
    void *constants;
    mere_layout inside;  // where the memory of the layers inside begins; it ends at this one's
} packing;

static const mere_predictor_ops *ops_of(const mere_layer *layer) {
    return layer->ops->forward == mere_predictor_forward ? (const mere_predictor_ops *)layer->ops
                                                         : NULL;
}

void mere_plan_sizes(mere_predictor_plan *plan, const size_t *sizes, size_t count) {
    for (size_t k = 0; k < count; k++) {
        plan->shape[plan->shape_count++] = (uint32_t)sizes[k];
    }
}

mere_status mere_plan_constants(mere_predictor_plan *plan, const double *values, size_t count) {
    double *more = mere_resize(plan->constants, plan->constant_count + count, sizeof *more);
    if (!more) {
        return MERE_ENOMEM;
    }
    memcpy(more + plan->constant_count, values, count * sizeof *more);
    plan->constants = more;
    plan->constant_count += count;
    return MERE_OK;
}

mere_status mere_predictor_draw(mere_layer *layer, const char *name, size_t rows, size_t cols) {
    MERE_TRY(mere_layer_draw(layer, name, rows, cols));
    const mere_array held = mere_layer_matrix(layer, name);
    return held.starts ? mere_spec_hold(layer->spec, name, mere_matrix_copy_dense(held)) : MERE_OK;
}

mere_status mere_predictor_add(mere_layer *layer, mere_spec *spec, size_t inputs,
                               mere_builder *builder) {
    if (((const mere_layer_ops *)spec->kind)->forward != mere_predictor_forward) {
        return mere_fail(MERE_EINVAL, "%s needs a predictor inside it, such as smoothing, not %s",
                         layer->ops->kind.name, spec->kind->name);
    }
    return mere_layer_add(layer, spec, inputs, builder);
}

double mere_predictor_width(const mere_spec *spec, double inputs, mere_totals *totals) {
    for (const mere_option *o = spec->kind->options; o->name; o++) {
        const bool layers = o->type == MERE_LAYER || o->type == MERE_LAYERS;
        for (size_t i = 0; layers && i < MERE_MOST_MEMBERS && mere_option_child(spec, o, i); i++) {
            mere_layer_width(mere_option_child(spec, o, i), inputs, totals);
        }
    }
    return 1;
}

static size_t inner_width(const mere_layer *layer) {
    const size_t least = 3;  // what a direct readout prepares, even without a reservoir
    return mere_round_up(mere_max(layer->inputs, least), MERE_CACHE_LINE / sizeof(float));
}

static size_t results_width(const mere_layer *layer) {
    size_t width = 0;
    for (size_t i = 0; i < layer->child_count; i++) {
        width += layer->children[i]->outputs;
    }
    return width;
}

mere_status mere_predictor_build(mere_layer *layer, mere_builder *builder) {
    const mere_predictor_ops *ops = ops_of(layer);
    builder->single_stream = true;
    MERE_TRY(ops->build ? ops->build(layer, builder) : MERE_OK);
    if (builder->feedback) {
        return mere_fail(MERE_EINVAL, "%s cannot be part of a model with feedback",
                         layer->ops->kind.name);
    }
    mere_predictor_plan plan = {0};
    const mere_status status = ops->plan(layer, &plan);
    free(plan.constants);
    layer->needs.state = mere_predictors_for(layer->target)->of[ops->predictor].head + plan.arrays;
    layer->needs.scratch =
        (inner_width(layer) + results_width(layer) + plan.scratch) * mere_real_size(layer->target);
    return status;
}

static bool find_start(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    mere_layout *start = context;
    start->state = mere_min(start->state, layer->at.state);
    start->history = mere_min(start->history, layer->at.history);
    return true;
}

mere_status mere_predictor_pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    packing *p = *packed = mere_alloc(1, sizeof *p);
    MERE_TRY(p ? ops_of(layer)->plan(layer, &p->plan) : MERE_ENOMEM);
    p->kernel = &mere_predictors_for(layer->target)->of[ops_of(layer)->predictor];
    p->constants = mere_reals_from(layer->target, p->plan.constants, p->plan.constant_count);
    p->inside = layer->at;
    mere_layer_walk((mere_layer *)layer, 0, find_start, &p->inside);
    *multiply_adds = p->plan.multiply_adds;
    return p->constants ? MERE_OK : MERE_ENOMEM;
}

void mere_predictor_release(void *packed) {
    packing *p = packed;
    free(p->plan.constants);
    free(p->constants);
    free(p);
}

static mere_predictor_call call_of(const mere_layer *layer, const mere_memory *memory) {
    const packing *p = layer->packed;
    char *inner = mere_layer_scratch(layer, memory);
    char *results = inner + inner_width(layer) * memory->feature;
    return (mere_predictor_call){.shape = p->plan.shape,
                                 .constants = p->constants,
                                 .memory = mere_layer_state(layer, memory).data,
                                 .scratch = results + results_width(layer) * memory->feature,
                                 .inner = inner,
                                 .results = results};
}

static void run_inside(const mere_layer *layer, const mere_block *block,
                       const mere_predictor_call *call) {
    char *out = (char *)call->results;
    for (size_t i = 0; i < layer->child_count; i++) {
        const mere_layer *child = layer->children[i];
        mere_layer_forward(child, block,
                           mere_memory_view(block->memory, call->inner, child->inputs, 1),
                           mere_memory_view(block->memory, out, child->outputs, 1));
        out += child->outputs * block->memory->feature;
    }
}

void mere_predictor_forward(const mere_layer *layer, const mere_block *block) {
    const packing *p = layer->packed;
    mere_predictor_call call = call_of(layer, block->memory);
    // the layers inside take single steps, so each needs the clock of its own
    uint64_t clock = block->memory->clock[0];
    mere_memory memory = *block->memory;
    memory.clock = &clock;
    mere_block inner = *block;
    inner.memory = &memory;
    for (size_t t = 0; t < block->in.steps; t++, clock++) {
        call.in = mere_view_step(&block->in, t);
        if (p->kernel->prepare) {
            p->kernel->prepare(&call);
            run_inside(layer, &inner, &call);
        }
        p->kernel->finish(&call, mere_view_step(&block->out, t));
        if (call.restart) {
            memset(memory.state + p->inside.state * memory.feature, 0,
                   (layer->at.state - p->inside.state) * memory.feature);
            memset(memory.history + p->inside.history * memory.feature, 0,
                   (layer->at.history - p->inside.history) * memory.feature);
        }
    }
}

mere_layer *mere_predictor_find(const mere_layer *layer, mere_predictor predictor) {
    mere_layer *found =
        ops_of(layer) && ops_of(layer)->predictor == predictor ? (mere_layer *)layer : NULL;
    for (size_t i = 0; !found && i < layer->child_count; i++) {
        found = mere_predictor_find(layer->children[i], predictor);
    }
    return found;
}

void mere_predictor_inspect(const mere_layer *layer, const mere_memory *memory,
                            mere_predictor_view *view) {
    // where there are two of a kind, the first and outermost has the last word
    for (size_t i = layer->child_count; i-- > 0;) {
        mere_predictor_inspect(layer->children[i], memory, view);
    }
    const packing *p = ops_of(layer) ? layer->packed : NULL;
    if (p && p->kernel->inspect) {
        const mere_predictor_call call = call_of(layer, memory);
        p->kernel->inspect(&call, view);
    }
}

// ---- Export

static void copy_sources(mere_code *code, mere_predictor predictor) {
    static const char *const sources[MERE_PREDICTORS][3] = {
        [MERE_SMOOTHING] = {call_source, decomposition_source, smoothing_source},
        [MERE_AUTOREGRESSION] = {call_source, window_source, autoregression_source},
        [MERE_DIRECT] = {call_source, window_source, direct_source},
        [MERE_COMBINATION] = {call_source, combination_source},
        [MERE_ROBUST] = {call_source, robust_source},
        [MERE_KNOWN_INPUTS] = {call_source, known_inputs_source},
        [MERE_CLOSED_LOOP] = {call_source, closed_loop_source},
    };
    for (size_t k = 0; k < MERE_LENGTH(sources[0]) && sources[predictor][k]; k++) {
        if (!strstr(mere_text_chars(&code->helpers), sources[predictor][k])) {
            mere_text_add(&code->helpers, "%s\n", sources[predictor][k]);
        }
    }
}

static void write_shape(mere_code *code, const mere_predictor_plan *plan) {
    mere_text sizes = {0};
    for (size_t k = 0; k < plan->shape_count; k++) {
        mere_text_add(&sizes, "%s%lu", k ? ", " : "", (unsigned long)plan->shape[k]);
    }
    mere_code_add(code, "static const uint32_t shape[] = {%s};", mere_text_chars(&sizes));
    code->constant_bytes += plan->shape_count * sizeof(uint32_t);
    code->function.body.failed |= sizes.failed;
    free(sizes.data);
}

void mere_predictor_write(const mere_layer *layer, mere_code *code) {
    const packing *p = layer->packed;
    const char *name = layer->ops->kind.name;
    const size_t results = inner_width(layer);
    const size_t scratch = results + results_width(layer);
    copy_sources(code, ops_of(layer)->predictor);
    mere_code_reals(code, "constants", p->plan.constants, p->plan.constant_count);
    mere_code_state(code, "memory", layer->needs.state, NULL);
    write_shape(code, &p->plan);
    mere_code_buffer(code, "work", scratch + p->plan.scratch);
    mere_code_add(code,
                  "predictor_call call = {shape, $constants, state->$memory, work + %zu, in, work, "
                  "work + %zu, 0};",
                  scratch, results);
    if (p->kernel->prepare) {
        mere_code_add(code, "%s_prepare(&call);", name);
    }
    const mere_code_mark mark = mere_code_mark_state(code);
    for (size_t i = 0, used = results; i < layer->child_count; i++) {
        mere_code_call(code, layer->children[i], "work", mere_phrase_of("work + %zu", used).text);
        used += layer->children[i]->outputs;
    }
    mere_code_add(code, "out[0] = %s_finish(&call);", name);
    if (ops_of(layer)->predictor == MERE_ROBUST) {
        mere_code_add(code, "if (call.restart) {");
        mere_code_reset_since(code, mark);
        mere_code_end(code);
    }
}
