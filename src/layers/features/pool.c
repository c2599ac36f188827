// Pooling over time: the mean or the maximum of each input so far, in one or several segments.
#include "kernels/pool.h"

#include "layers/code/code.h"
#include "layers/trace.h"

#include <string.h>

static const char *const statistics[] = {"mean", "max", NULL};

static const mere_option options[] = {
    {MERE_OPTION(pool, statistic, MERE_CHOICE), .choices = statistics,
     .help = "what is kept of each input"},
    {MERE_OPTION(pool, segments, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e4,
     .help = "how many stretches of time are pooled apart; the last has no end"},
    {MERE_OPTION(pool, steps, MERE_COUNT), .optional = true, .min = 1, .max = 1e9,
     .help = "the length of each segment but the last; needed if there are several"},
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_pool_options *given = spec->options;
    return given->segments > 1 && !mere_spec_has(spec, "steps")
               ? mere_fail(MERE_EINVAL, "pool: %zu segments need \"steps\", the length of each",
                           given->segments)
               : MERE_OK;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    (void)builder;
    const mere_pool_options *given = layer->options;
    layer->outputs = layer->needs.state = mere_times(layer->inputs, given->segments);
    layer->needs.scratch = sizeof(double);
    layer->multiply_adds = layer->outputs;
    return MERE_OK;
}

// The weight of the step that follows `clock` others. Segments still to come follow the present.
static double gain(const mere_layer *layer, size_t segment, uint64_t clock) {
    const mere_pool_options *given = layer->options;
    const uint64_t present =
        given->segments > 1 ? mere_min(clock / given->steps, given->segments - 1) : 0;
    return segment < present ? 0 : 1 / (double)(clock - present * given->steps + 1);
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_pool_options *given = layer->options;
    const mere_pool_kernels *kernels = mere_pool_for(layer->target);
    mere_pooling *const pool = given->statistic == MERE_MAX ? kernels->maximum : kernels->mean;
    const mere_memory *memory = block->memory;
    const size_t bytes = layer->inputs * memory->feature;
    void *gains = mere_layer_scratch(layer, memory);
    char *state = mere_layer_state(layer, memory).data;
    const char *before = state;
    for (size_t t = 0; t < block->in.steps; t++) {
        char *out = mere_view_step(&block->out, t);
        for (size_t k = 0; k < given->segments; k++) {
            for (size_t lane = 0; lane < memory->lanes; lane++) {
                mere_real_set(layer->target, gains, lane, gain(layer, k, memory->clock[lane] + t));
            }
            pool(out + k * bytes, before + k * bytes, mere_view_step(&block->in, t), gains,
                 layer->inputs, memory->lanes);
        }
        before = out;
    }
    memmove(state, before, given->segments * bytes);
}

static void write_code(const mere_layer *layer, mere_code *code) {
    const mere_pool_options *given = layer->options;
    const size_t last = given->segments - 1;
    mere_code_state(code, "pooled", layer->outputs, NULL);
    if (last > 0) {
        mere_code_add(code, "const uint64_t passed = state->clock / %zu;", given->steps);
        mere_code_add(code, "const size_t present = passed < %zu ? (size_t)passed : %zu;", last,
                      last);
        mere_code_add(code, "const uint64_t seen = state->clock - (uint64_t)present * %zu;",
                      given->steps);
        mere_code_add(code, "real *const pooled = state->$pooled + present * %zu;", layer->inputs);
    } else {
        mere_code_add(code, "const uint64_t seen = state->clock;");
        mere_code_add(code, "real *const pooled = state->$pooled;");
    }
    if (given->statistic == MERE_MEAN) {
        mere_code_add(code, "const real gain = 1 / (real)(seen + 1);");
    }
    mere_code_for(code, layer->inputs);
    mere_code_add(code, "pooled[i] = %s;",
                  given->statistic == MERE_MEAN
                      ? "(1 - gain) * pooled[i] + gain * in[i]"
                      : "seen > 0 && pooled[i] > in[i] ? pooled[i] : in[i]");
    mere_code_end(code);
    if (last == 0) {
        mere_code_copy(code, "out", "pooled", layer->inputs);
        return;
    }
    mere_code_add(code, "for (size_t k = 0; k <= %zu; k++) {", last);
    mere_code_copy(
        code, mere_phrase_of("out + k * %zu", layer->inputs).text,
        mere_phrase_of("k < present ? state->$pooled + k * %zu : pooled", layer->inputs).text,
        layer->inputs);
    mere_code_end(code);
}

const mere_layer_ops mere_pool_ops = {
    .kind = {MERE_KIND(pool, MERE_FAMILY_LAYER, options), .check = check,
             .help = "the mean or maximum of each input since rest, whole or segment by segment"},
    .build = build,
    .forward = forward,
    .write = write_code,
};
