#include "finetune/forward.h"

#include "base/random.h"
#include "base/threads.h"
#include "finetune/probe.h"
#include "readout/gather.h"

#include <omp.h>
#include <string.h>

enum { CHUNK = 16, MOST_LANES = 16 };

static size_t lane_count(const mere_forward *forward) {
    return MERE_RUN_VECTORS * mere_vector_lanes(forward->target);
}

static size_t chunk_steps(const mere_circuit *circuit) {
    return mere_max(CHUNK, circuit->longest_lag);
}

typedef struct {
    const mere_model *model;
    const mere_tracer *tracer;
    double *next;
} recorder;

static void append(recorder *r, const double *values, size_t count) {
    memcpy(r->next, values, count * sizeof *values);
    r->next += count;
}

static void record(void *context, const mere_probed_step *moment) {
    recorder *r = context;
    *r->next++ = 1;
    append(r, moment->inputs, r->model->inputs);
    append(r, moment->feedback, r->tracer->feedback ? r->model->outputs : 0);
    const mere_glimpse *glimpse = moment->layers;
    for (size_t i = 0; i < r->tracer->layer_count; i++) {
        const mere_traced *traced = &r->tracer->layers[i];
        if (traced->opaque) {
            append(r, glimpse++->out, traced->layer->outputs);
        } else if (traced->timetable) {
            traced->timetable(traced->layer, moment->clock, r->next);
            r->next += traced->timed;
        }
    }
}

static mere_status record_given(mere_forward *forward, const mere_model *model) {
    const mere_tracer *tracer = forward->tracer;
    size_t *opaque = mere_alloc(tracer->layer_count, sizeof *opaque);
    if (!opaque) {
        return MERE_ENOMEM;
    }
    recorder r = {model, tracer, forward->given};
    mere_watcher watcher = {opaque, 0, record, &r};
    for (size_t i = 0; i < tracer->layer_count; i++) {
        if (tracer->layers[i].opaque) {
            opaque[watcher.count++] = mere_layer_number(model, tracer->layers[i].layer);
        }
    }
    const mere_status status =
        mere_probe(model, forward->subset, &forward->subset->pieces, &watcher);
    free(opaque);
    return status;
}

mere_status mere_forward_init(mere_forward *forward, const mere_model *model,
                              const mere_tracer *tracer, const mere_subset *subset) {
    const mere_circuit *circuit = &tracer->circuit;
    const mere_segments *pieces = &subset->pieces;
    *forward = (mere_forward){.tracer = tracer,
                              .subset = subset,
                              .target = {model->target.isa, MERE_F64},
                              .features = model->features,
                              .factors = mere_alloc(model->features, sizeof(double)),
                              .given_nodes = mere_alloc(circuit->node_count, sizeof(uint32_t)),
                              .starts = mere_alloc(pieces->count + 1, sizeof(size_t))};
    if (!forward->factors || !forward->given_nodes || !forward->starts) {
        return MERE_ENOMEM;
    }
    for (size_t f = 0; f < model->features; f++) {
        forward->factors[f] = mere_feature_factor(model, f);
    }
    for (uint32_t n = 0; n < circuit->node_count; n++) {
        if (circuit->nodes[n].given) {
            forward->given_nodes[forward->given_count++] = n;
        }
    }
    for (size_t p = 0; p < pieces->count; p++) {
        forward->starts[p + 1] = forward->starts[p] + pieces->items[p].end - pieces->items[p].start;
    }
    const size_t steps = forward->starts[pieces->count];
    const size_t lanes = lane_count(forward);
    const int useful = mere_workers_for((double)steps * (double)circuit->link_count / 8);
    forward->workers = (int)mere_min((size_t)useful, mere_divide_up(pieces->count, lanes));
    forward->room = (circuit->longest_lag + 2 * chunk_steps(circuit)) * circuit->node_count * lanes;
    forward->rooms = mere_alloc_aligned(forward->room * (size_t)forward->workers, sizeof(double));
    forward->given = mere_alloc(mere_times(steps, forward->given_count), sizeof(double));
    return forward->rooms && forward->given ? record_given(forward, model) : MERE_ENOMEM;
}

void mere_forward_release(mere_forward *forward) {
    free(forward->factors);
    free(forward->given_nodes);
    free(forward->given);
    free(forward->starts);
    free(forward->rooms);
    *forward = (mere_forward){0};
}

double mere_forward_size_of(const mere_forward *forward, size_t index) {
    const size_t steps = forward->starts[forward->subset->pieces.count];
    double sum = 0;
    for (size_t t = 0; t < steps; t++) {
        const double value = forward->given[t * forward->given_count + index];
        sum += value * value;
    }
    return sqrt(sum / (double)steps);
}

// One lane, and the chunk of steps that it has reached.
typedef struct {
    size_t piece, lanes;
    double *values;
    const double *slopes;
    size_t step, steps;
    size_t next;  // scored row
} lane;

static void feed_chunk(const mere_forward *forward, lane *l, size_t chunk) {
    const size_t stride = forward->tracer->circuit.node_count * l->lanes;
    l->step += l->steps;
    const size_t first = forward->starts[l->piece] + l->step;
    l->steps = mere_min(forward->starts[l->piece + 1] - first, chunk);
    const double *given = forward->given + first * forward->given_count;
    for (size_t t = 0; t < l->steps; t++) {
        for (size_t i = 0; i < forward->given_count; i++) {
            l->values[t * stride + forward->given_nodes[i] * l->lanes] = *given++;
        }
    }
}

static void write_tape(const mere_forward *forward, const lane *l, float *tape) {
    const size_t nodes = forward->tracer->circuit.node_count;
    tape += mere_tape_start(forward, l->piece) + l->step * 2 * nodes;
    for (size_t t = 0; t < l->steps; t++, tape += 2 * nodes) {
        for (size_t n = 0; n < nodes; n++) {
            tape[n] = (float)l->values[(t * nodes + n) * l->lanes];
            tape[nodes + n] = (float)l->slopes[(t * nodes + n) * l->lanes];
        }
    }
}

static void write_features(const mere_forward *forward, lane *l, double *features) {
    const mere_segment *piece = &forward->subset->pieces.items[l->piece];
    const size_t *rows = forward->subset->rows;
    const size_t stride = forward->tracer->circuit.node_count * l->lanes;
    const size_t first_row = piece->start + l->step;
    for (; l->next < piece->stop && rows[l->next] < first_row + l->steps; l->next++) {
        const double *now = l->values + (rows[l->next] - first_row) * stride;
        double *out = features + l->next * forward->features;
        for (size_t f = 0; f < forward->features; f++) {
            const mere_signal signal = forward->tracer->outputs[f];
            out[f] = forward->factors[f] * (now - signal.lag * stride)[signal.node * l->lanes];
        }
    }
}

void mere_forward_scramble(const mere_forward *forward, size_t piece, mere_target target,
                           void *before, size_t lanes) {
    const mere_circuit *circuit = &forward->tracer->circuit;
    if (piece % 2 == 0 || forward->subset->pieces.items[piece].start == 0) {
        return;
    }
    mere_random random = mere_random_from(piece);
    for (size_t n = 0; n < circuit->node_count; n++) {
        mere_real_set(target, before, n * lanes,
                      circuit->nodes[n].neural ? mere_random_between(&random, -1, 1) : 0);
    }
}

// The room holds the steps that lags reach back to, a chunk of values, and a chunk of slopes.
static void run_group(const mere_forward *forward, size_t first, double *room, double *features,
                      float *tape) {
    const mere_circuit *circuit = &forward->tracer->circuit;
    const mere_segments *pieces = &forward->subset->pieces;
    const size_t width = lane_count(forward);
    const size_t count = mere_min(width, pieces->count - first);
    const size_t stride = circuit->node_count * width;
    const size_t chunk = chunk_steps(circuit);
    double *values = room + circuit->longest_lag * stride;
    double *slopes = values + chunk * stride;
    memset(room, 0, forward->room * sizeof *room);
    lane lanes[MOST_LANES];
    for (size_t i = 0; i < count; i++) {
        lanes[i] = (lane){first + i, width, values + i, slopes + i,
                          .next = pieces->items[first + i].first};
        if (circuit->longest_lag > 0) {
            mere_forward_scramble(forward, first + i, forward->target, values + i - stride, width);
        }
    }
    for (size_t steps = chunk; steps == chunk;) {
        steps = 0;
        for (size_t i = 0; i < count; i++) {
            feed_chunk(forward, &lanes[i], chunk);
            steps = mere_max(steps, lanes[i].steps);
        }
        mere_circuit_for(forward->target)->run(circuit, values, slopes, steps);
        for (size_t i = 0; i < count; i++) {
            write_features(forward, &lanes[i], features);
            if (tape) {
                write_tape(forward, &lanes[i], tape);
            }
        }
        memcpy(room, room + chunk * stride, circuit->longest_lag * stride * sizeof *room);
    }
}

void mere_forward_run(const mere_forward *forward, double *features, float *tape) {
    const size_t lanes = lane_count(forward);
#pragma omp parallel for num_threads(forward->workers) schedule(dynamic)
    for (size_t first = 0; first < forward->subset->pieces.count; first += lanes) {
        double *room = forward->rooms + (size_t)omp_get_thread_num() * forward->room;
        run_group(forward, first, room, features, tape);
    }
}
