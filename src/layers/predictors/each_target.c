// One predictor, with one set of weights, for each target column. The first target has the
// predictor's own memory, and the others have copies of it, which are this layer's.
#include "layers/code/program.h"
#include "layers/predictors/predictor.h"

#include <string.h>

static const mere_option options[] = {
    {MERE_OPTION(each_target, layer, MERE_LAYER), .required = true, .help = "the predictor"},
    {MERE_OPTION(each_target, targets, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "how many of the first inputs are forecast"},
    {0},
};

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const mere_each_target_options *given = spec->options;
    mere_layer_width(given->layer, fmax(inputs - (double)given->targets, 0) + 1, totals);
    return (double)given->targets;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_each_target_options *given = layer->options;
    if (given->targets > layer->inputs) {
        return mere_fail(MERE_EINVAL, "each_target: \"targets\" is %zu, but there are %zu inputs",
                         given->targets, layer->inputs);
    }
    const size_t heard = 1 + layer->inputs - given->targets;
    const mere_layout before = builder->used;
    MERE_TRY(mere_predictor_add(layer, given->layer, heard, builder));
    layer->needs.state = mere_times(builder->used.state - before.state, given->targets - 1);
    layer->needs.history = mere_times(builder->used.history - before.history, given->targets - 1);
    layer->needs.scratch = heard * mere_real_size(layer->target);
    return MERE_OK;
}

static bool count_work(mere_layer *layer, size_t depth, void *total) {
    (void)depth;
    *(size_t *)total += layer->multiply_adds;
    return true;
}

// The layers inside count the first target themselves.
static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    (void)packed;
    mere_layer_walk(layer->children[0], 0, count_work, multiply_adds);
    *multiply_adds = mere_times(*multiply_adds, layer->outputs - 1);
    return MERE_OK;
}

// The memory in which the predictor inside runs for one target.
static mere_memory target_memory(const mere_layer *each, const mere_memory *memory, size_t target) {
    const size_t copies = mere_max(each->outputs - 1, 1);
    mere_memory own = *memory;
    own.state += each->needs.state / copies * target * memory->feature;
    own.history += each->needs.history / copies * target * memory->feature;
    return own;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_layer *predictor = layer->children[0];
    const size_t real = block->memory->feature;
    char *heard = mere_layer_scratch(layer, block->memory);
    for (size_t target = 0; target < layer->outputs; target++) {
        mere_memory memory = target_memory(layer, block->memory, target);
        uint64_t clock = memory.clock[0];
        memory.clock = &clock;
        mere_block inner = *block;
        inner.memory = &memory;
        for (size_t t = 0; t < block->in.steps; t++, clock++) {
            const char *row = mere_view_step(&block->in, t);
            char *out = (char *)mere_view_step(&block->out, t) + target * real;
            memcpy(heard, row + target * real, real);
            memcpy(heard + real, row + layer->outputs * real, (predictor->inputs - 1) * real);
            mere_layer_forward(predictor, &inner,
                               mere_memory_view(&memory, heard, predictor->inputs, 1),
                               mere_memory_view(&memory, out, 1, 1));
        }
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_layer *predictor = layer->children[0];
    const mere_slice heard = mere_lower_work(program, predictor->inputs);
    mere_lower_copy(program, mere_part(heard, 1, heard.count - 1),
                    mere_part(in, out.count, heard.count - 1));
    mere_lower_repeat(program, out.count, true);
    mere_lower_copy(program, mere_part(heard, 0, 1), mere_moving(program, mere_part(in, 0, 1), 1));
    mere_lower_layer(program, predictor, heard, mere_moving(program, mere_part(out, 0, 1), 1));
    mere_lower_end(program);
}

const mere_layer_ops mere_each_target_ops = {
    .kind = {MERE_KIND(each_target, MERE_FAMILY_LAYER, options),
             .help =
                 "runs a predictor on each target, which also hears the inputs after the targets"},
    .takes_gaps = true,
    .width = width,
    .build = build,
    .pack = pack,
    .forward = forward,
    .lower = lower,
};
