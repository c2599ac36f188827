// Runs a predictor, or writes it as C: its preparation, the layers inside it, and its finish.
#include "layers/predictors/predictor.h"

#include "layers/code/program.h"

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
    if (ops_of(layer) && ops_of(layer)->predictor == predictor) {
        return (mere_layer *)layer;
    }
    mere_layer *found = NULL;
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

// ---- Lowering

// Each half of a predictor is a routine. Its last argument takes the restart, or the output.
static mere_predictor_call call_with(const mere_argument *a) {
    return (mere_predictor_call){a[3].pointer, a[4].pointer, a[5].pointer, a[2].pointer,
                                 a[6].pointer, a[0].pointer, a[1].pointer, false};
}

static void run_prepare(const mere_layer *layer, const mere_argument *arguments) {
    mere_predictor_call call = call_with(arguments);
    ((const packing *)layer->packed)->kernel->prepare(&call);
    *(uint32_t *)arguments[7].pointer = call.restart;
}

static void run_finish(const mere_layer *layer, const mere_argument *arguments) {
    mere_predictor_call call = call_with(arguments);
    ((const packing *)layer->packed)->kernel->finish(&call, arguments[7].pointer);
}

#define HALF(name, half, type, result, ...)                                                            \
    {                                                                                                  \
#half "_" #name,                                                                               \
            {call_source, __VA_ARGS__,                                                                 \
             "static void " #half "_" #name "(real *inner, const real *results, real *scratch,\n"      \
             "        const uint32_t *shape, const real *constants, real *memory, const real *in,\n"   \
             "        " #type " *out) {\n"                                                             \
             "    predictor_call call = {shape, constants, memory, scratch, in, inner, results, 0};\n" \
             "    " result "\n}\n" },                                                                  \
             run_##half                                                                                \
    }
#define HALVES(name, ...)                                                                          \
    {                                                                                              \
        HALF(name, prepare, uint32_t, #name "_prepare(&call);\n    *out = call.restart != 0;",     \
             __VA_ARGS__),                                                                         \
            HALF(name, finish, real, "*out = " #name "_finish(&call);", __VA_ARGS__)               \
    }

static const mere_own_routine routines[MERE_PREDICTORS][2] = {
    [MERE_SMOOTHING] = HALVES(smoothing, decomposition_source, smoothing_source),
    [MERE_AUTOREGRESSION] = HALVES(autoregression, window_source, autoregression_source),
    [MERE_DIRECT] = HALVES(direct, window_source, direct_source),
    [MERE_COMBINATION] = HALVES(combination, combination_source),
    [MERE_ROBUST] = HALVES(robust, robust_source),
    [MERE_KNOWN_INPUTS] = HALVES(known_inputs, known_inputs_source),
    [MERE_CLOSED_LOOP] = HALVES(closed_loop, closed_loop_source),
};

static void lower_half(mere_program *program, const mere_own_routine *routine, size_t multiply_adds,
                       const mere_slice *arguments) {
    mere_operation *made = mere_lower_listed(program, routine->name, multiply_adds, arguments, 8);
    if (made) {
        made->own = routine;
    }
}

void mere_predictor_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                          mere_slice out) {
    const packing *p = layer->packed;
    const mere_predictor predictor = ops_of(layer)->predictor;
    double shape[MERE_LENGTH(p->plan.shape)];
    for (size_t k = 0; k < p->plan.shape_count; k++) {
        shape[k] = p->plan.shape[k];
    }
    mere_slice arguments[8];
    const mere_slice inner = arguments[0] = mere_lower_work(program, inner_width(layer));
    const mere_slice results = arguments[1] = mere_lower_work(program, results_width(layer));
    arguments[2] = mere_lower_work(program, p->plan.scratch);
    arguments[3] = mere_lower_array(program, "shape", MERE_PLAIN, MERE_TYPE_COUNTER, shape,
                                    p->plan.shape_count);
    arguments[4] = mere_lower_array(program, "constants", MERE_PLAIN, MERE_TYPE_REAL,
                                    p->plan.constants, p->plan.constant_count);
    arguments[5] = mere_lower_state(program, "memory", layer->needs.state, NULL);
    arguments[6] = in;
    const mere_slice restart = arguments[7] =
        mere_lower_clock(program, "restart", p->kernel->prepare != NULL);
    if (p->kernel->prepare) {
        lower_half(program, &routines[predictor][0], 0, arguments);
    }
    const size_t inside = program->array_count;
    for (size_t i = 0, used = 0; i < layer->child_count; used += layer->children[i++]->outputs) {
        const mere_layer *child = layer->children[i];
        mere_lower_layer(program, child, mere_part(inner, 0, child->inputs),
                         mere_part(results, used, child->outputs));
    }
    arguments[7] = out;
    lower_half(program, &routines[predictor][1], p->plan.multiply_adds, arguments);
    if (predictor == MERE_ROBUST) {
        mere_lower_if_set(program, restart);
        mere_lower_restart(program, inside, false);
        mere_lower_end(program);
    }
}
