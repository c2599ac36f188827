// Pooling over time: a statistic of each input so far, in one or several segments.
#include "layers/features/pool.h"

#include "kernels/pool.h"
#include "layers/trace.h"

#include <string.h>

static const char *const statistics[] = {"mean", "max", "ppv", "wins", "amplitude", NULL};

static const mere_option options[] = {
    {MERE_OPTION(pool, statistic, MERE_CHOICE), .choices = statistics,
     .help = "what is kept of each input: its mean, its maximum, its share of steps above "
             "thresholds, its shares as the greatest and the least of a group, or the mean "
             "logarithm of its size"},
    {MERE_OPTION(pool, segments, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e4,
     .help = "how many stretches of time are pooled apart; the last has no end"},
    {MERE_OPTION(pool, steps, MERE_COUNT), .optional = true, .min = 1, .max = 1e9,
     .help = "the length of each segment but the last; needed if there are several"},
    {MERE_OPTION(pool, skip, MERE_COUNT), .min = 0, .max = 1e12,
     .help = "the steps at the start that are left out, once there are more"},
    {MERE_OPTION(pool, levels, MERE_COUNT), .fallback = 1, .min = 1, .max = 256,
     .help = "for ppv, the thresholds of each input"},
    {MERE_OPTION(pool, thresholds, MERE_WEIGHTS), .optional = true,
     .help = "for ppv, levels x inputs; if absent, fitting takes quantiles of each input"},
    {MERE_OPTION(pool, rivals, MERE_COUNT), .fallback = 8, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "for wins, the inputs in each group, which are evenly spaced"},
    {MERE_OPTION(pool, floor, MERE_REAL), .fallback = 0.01, .min = 1e-12, .max = 1e12,
     .help = "for amplitude, the size below which an input counts as still"},
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_pool_options *given = spec->options;
    if (given->statistic != MERE_PPV && (given->levels > 1 || given->thresholds)) {
        return mere_fail(MERE_EINVAL, "pool: \"levels\" and \"thresholds\" are only for ppv");
    }
    if (given->statistic != MERE_WINS && mere_spec_has(spec, "rivals")) {
        return mere_fail(MERE_EINVAL, "pool: \"rivals\" is only for wins");
    }
    if (given->statistic != MERE_AMPLITUDE && mere_spec_has(spec, "floor")) {
        return mere_fail(MERE_EINVAL, "pool: \"floor\" is only for amplitude");
    }
    return given->segments > 1 && !mere_spec_has(spec, "steps")
               ? mere_fail(MERE_EINVAL, "pool: %zu segments need \"steps\", the length of each",
                           given->segments)
               : MERE_OK;
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)totals;
    const mere_pool_options *given = spec->options;
    return inputs * (double)(given->segments * (given->statistic == MERE_WINS ? 2 : given->levels));
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    layer->needs.state = layer->outputs;
    layer->needs.scratch = sizeof(double);
    return mere_pool_counts(layer->options) ? mere_counts_build(layer, builder) : MERE_OK;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_pool_options *given = layer->options;
    *multiply_adds = layer->outputs;
    return given->statistic == MERE_PPV ? mere_counts_pack(layer, packed) : MERE_OK;
}

// The weight of the step that follows `clock` others. Segments still to come follow the present.
static double gain(const mere_layer *layer, size_t segment, uint64_t clock) {
    const mere_pool_place place = mere_pool_place_of(layer->options, clock);
    return segment < place.segment ? 0 : 1 / (double)(place.seen + 1);
}

// Takes a single stream's steps whose outputs are not read, and returns their number. Only the
// present segment is pooled, and then copied to those still to come.
static size_t pool_unread(const mere_layer *layer, const mere_block *block, char *state) {
    const mere_pool_options *given = layer->options;
    const size_t unread = block->memory->lanes == 1 ? mere_min(block->unread, block->in.steps) : 0;
    const size_t bytes = layer->inputs * block->memory->feature;
    for (size_t t = 0; t < unread;) {
        const mere_pool_place place = mere_pool_place_of(given, block->memory->clock[0] + t);
        const mere_view in = mere_view_steps(&block->in, t, mere_min(unread - t, place.left));
        char *present = state + place.segment * bytes;
        mere_pool_for(layer->target)->run(given->statistic == MERE_MAX, present, &in, place.seen);
        for (size_t k = place.segment + 1; k < given->segments; k++) {
            memcpy(state + k * bytes, present, bytes);
        }
        t += in.steps;
    }
    return unread;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const mere_pool_options *given = layer->options;
    if (mere_pool_counts(given)) {
        mere_counts_forward(layer, block);
        return;
    }
    const mere_pool_kernels *kernels = mere_pool_for(layer->target);
    mere_pooling *const pool = given->statistic == MERE_MAX ? kernels->maximum : kernels->mean;
    const mere_memory *memory = block->memory;
    const size_t bytes = layer->inputs * memory->feature;
    void *gains = mere_layer_scratch(layer, memory);
    char *state = mere_layer_state(layer, memory).data;
    const char *before = state;
    for (size_t t = pool_unread(layer, block, state); t < block->in.steps; t++) {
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

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_pool_options *given = layer->options;
    const mere_slice clock = mere_lower_clock(program, "clock", 3);
    const mere_slice pooled = mere_lower_state(program, "pooled", out.count, NULL);
    mere_lower_call(program, "tick", 0, clock, mere_whole(given->segments),
                    mere_whole(given->steps), mere_whole(mere_min(given->skip, UINT32_MAX)));
    in = mere_pool_counts(given) ? mere_counts_lower(layer, program, in) : in;
    if (given->statistic == MERE_MAX) {
        mere_lower_call(program, "pool_max", in.count, pooled, mere_whole(out.count), in,
                        mere_whole(in.count), clock);
    } else {
        mere_lower_call(
            program, "pool_mean", in.count, pooled, mere_whole(out.count), in, mere_whole(in.count),
            clock, mere_lower_array(program, "sums", MERE_STATE, MERE_TYPE_WIDE, NULL, in.count));
    }
    mere_lower_copy(program, out, pooled);
}

// ---- As a circuit

// For each segment: its gain, and what shuts off a maximum's rise and its fall.
enum { GAIN, NO_RISE, NO_FALL, TIMED };

static void timetable(const mere_layer *layer, uint64_t clock, double *values) {
    const double shut = 1e18;
    for (size_t k = 0; k < layer->outputs / layer->inputs; k++, values += TIMED) {
        values[GAIN] = gain(layer, k, clock);
        values[NO_RISE] = values[GAIN] == 0 ? shut : 0;
        values[NO_FALL] = values[GAIN] < 1 ? shut : 0;
    }
}

static mere_signal difference(mere_tracer *tracer, mere_activation function, mere_signal a,
                              mere_signal b) {
    const mere_signal node = mere_trace_node(tracer, function);
    mere_trace_link(tracer, a, 1);
    mere_trace_link(tracer, b, -1);
    return node;
}

// The node that holds the outcome is the last of so many.
static mere_signal earlier_value(const mere_tracer *tracer, uint32_t nodes) {
    return (mere_signal){(uint32_t)tracer->circuit.node_count + nodes - 1, 1};
}

static mere_signal trace_mean(mere_tracer *tracer, mere_signal in, uint32_t timed) {
    const mere_signal before = earlier_value(tracer, 5);
    const mere_signal change = mere_trace_product(
        tracer, difference(tracer, MERE_IDENTITY, in, before), (mere_signal){timed + GAIN, 0});
    const mere_signal out = mere_trace_node(tracer, MERE_IDENTITY);
    mere_trace_link(tracer, before, 1);
    mere_trace_link(tracer, change, 1);
    return out;
}

static mere_signal trace_maximum(mere_tracer *tracer, mere_signal in, uint32_t timed) {
    const mere_signal before = earlier_value(tracer, 3);
    const mere_signal rise = difference(tracer, MERE_RELU, in, before);
    mere_trace_link(tracer, (mere_signal){timed + NO_RISE, 0}, -1);
    const mere_signal fall = difference(tracer, MERE_RELU, before, in);
    mere_trace_link(tracer, (mere_signal){timed + NO_FALL, 0}, -1);
    const mere_signal out = difference(tracer, MERE_IDENTITY, rise, fall);
    mere_trace_link(tracer, before, 1);
    return out;
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    const mere_pool_options *given = layer->options;
    // a link to a later node would make even pooled inputs count as neurons
    if (tracer->outline || mere_pool_counts(given) ||
        !tracer->circuit.nodes[wiring.in[layer->inputs - 1].node].neural) {
        mere_trace_opaque(tracer, layer, wiring);
        return;
    }
    const uint32_t first = mere_trace_timed(tracer, layer, TIMED * given->segments, timetable).node;
    for (size_t i = 0; i < layer->outputs; i++) {
        wiring.out[i] = (given->statistic == MERE_MAX ? trace_maximum : trace_mean)(
            tracer, wiring.in[i % layer->inputs], first + TIMED * (uint32_t)(i / layer->inputs));
    }
}

const mere_layer_ops mere_pool_ops = {
    .kind = {MERE_KIND(pool, MERE_FAMILY_LAYER, options), .check = check,
             .help = "a statistic of each input since rest, whole or segment by segment"},
    .shares_seed = true,
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .forward = forward,
    .lower = lower,
    .trace = trace,
};
