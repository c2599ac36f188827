// One predictor, with one set of weights, for each target column. The first target has the
// predictor's own memory, and the others have copies of it, which are this layer's.
#include "layers/code/code.h"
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

mere_memory mere_target_memory(const mere_layer *each, const mere_memory *memory, size_t target) {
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
        mere_memory memory = mere_target_memory(layer, block->memory, target);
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

// Rewrites the end of a text, from `start` on, with a prefix on each name in the layers' state.
static void redirect(mere_text *text, size_t start, const char *prefix) {
    char *tail = mere_clone_text(mere_text_chars(text) + start);
    text->failed |= !tail;
    mere_text_cut(text, start);
    const char *rest = tail ? tail : "";
    for (const char *at = strstr(rest, "state->"); at; at = strstr(rest, "state->")) {
        at += strlen("state->");
        mere_text_append(text, rest, (size_t)(at - rest));
        mere_text_add(text, "%s", strncmp(at, "clock", strlen("clock")) ? prefix : "");
        rest = at;
    }
    mere_text_add(text, "%s", rest);
    free(tail);
}

static void write_code(const mere_layer *layer, mere_code *code) {
    const mere_layer *predictor = layer->children[0];
    if (layer->outputs == 1) {
        mere_code_call(code, predictor, "in", "out");
        return;
    }
    const mere_phrase own = mere_phrase_of("%s", code->function.prefix);
    mere_code_counters(code, "target", 1, layer->outputs);
    mere_code_buffer(code, "heard", predictor->inputs);
    mere_code_copy(code, "heard + 1", mere_phrase_of("in + %zu", layer->outputs).text,
                   predictor->inputs - 1);
    mere_code_for(code, layer->outputs);
    mere_code_add(code, "state->$target[0] = (%s)i;\nheard[0] = in[i];",
                  mere_code_index_type(layer->outputs));
    const size_t definitions = code->definitions.length;
    const size_t bytes = code->state_bytes;
    mere_text_add(&code->members, "    struct {\n");
    mere_code_call(code, predictor, "heard", "out + i");
    mere_text_add(&code->members, "    } %seach[%zu];\n", own.text, layer->outputs);
    code->state_bytes += (code->state_bytes - bytes) * (layer->outputs - 1);
    redirect(&code->definitions, definitions,
             mere_phrase_of("%seach[state->%starget[0]].", own.text, own.text).text);
    mere_code_end(code);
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
    .write = write_code,
};
