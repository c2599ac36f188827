// Runs a spiking population. In each micro step every part of it announces its spikes, and then,
// once all have, takes in those that reach it and fires anew.
#include "base/contention.h"
#include "base/threads.h"
#include "layers/spiking/stdp.h"
#include "layers/unlearned.h"

#include <omp.h>
#include <string.h>

// The scratch memory begins with this. Odd and even micro steps announce in different places, so
// that one barrier is enough: a thread may announce while another still reads the last events.
typedef struct {
    struct {
        _Alignas(MERE_CACHE_LINE) mere_events events;
    } parts[2][MERE_MOST_PARTS];
} bulletin;

// Then come these planes, and two rows of input spikes.
enum { INPUT, CURRENT, FILTERED, SOURCES, AMOUNTS = SOURCES + 2, SCRATCH_PLANES = AMOUNTS + 2 };

size_t mere_population_scratch(const mere_layer *layer, size_t stride) {
    const size_t reals = SCRATCH_PLANES * stride + 2 * mere_round_up(layer->inputs, MERE_TILE);
    return sizeof(bulletin) + reals * mere_real_size(layer->target);
}

typedef struct {
    const mere_layer *layer;
    const mere_spiking_options *given;
    const mere_population *population;
    const mere_spikes_kernels *kernels;
    const mere_block *block;
    size_t real_size;
    void *state, *history, *scratch;
    bulletin *board;
    mere_matrix *learning;  // the held weights, while they learn
} run;

typedef struct {
    size_t step, micro;
    uint64_t tick;  // micro steps since rest
} moment;

static void *state_plane(const run *r, size_t index) {
    return mere_plane(r->layer, r->state, index);
}

static void *scratch_plane(const run *r, size_t index) {
    return mere_plane(r->layer, r->scratch, index);
}

static void *real_at(const run *r, void *plane, size_t index) {
    return (char *)plane + index * r->real_size;
}

static mere_span span_of(const run *r, size_t part) {
    const size_t rows = r->population->fanout.part_rows;
    return (mere_span){part * rows, mere_min((part + 1) * rows, r->layer->neurons),
                       r->population->at.stride};
}

static size_t span_bytes(const run *r, mere_span span) {
    return mere_round_up(span.end - span.first, MERE_TILE) * r->real_size;
}

static void clear(const run *r, void *plane, mere_span span) {
    memset(real_at(r, plane, span.first), 0, span_bytes(r, span));
}

static void copy(const run *r, void *to, void *from, mere_span span) {
    memcpy(real_at(r, to, span.first), real_at(r, from, span.first), span_bytes(r, span));
}

// Adds the past to `sums`, and gives the row in which to record the present.
static void *recall(const run *r, const mere_recall *memory, mere_filter_place place, moment now,
                    double scale, void *sums, mere_span span) {
    void *ring = mere_plane(r->layer, r->history, place.ring);
    const size_t row = now.tick % memory->rows;
    r->kernels->recall(memory, ring, row, state_plane(r, place.plane), scale, sums, span);
    return mere_plane(r->layer, ring, row);
}

static void filter(const run *r, mere_filter_place place, moment now, void *signal,
                   mere_span span) {
    const mere_dynamics *dynamics = &r->population->dynamics;
    if (dynamics->filters.count > 0) {
        r->kernels->filter(&dynamics->filters, state_plane(r, place.plane), signal, signal, span);
        return;
    }
    void *record =
        recall(r, &r->population->synapse_recall, place, now, dynamics->synapse_gain, signal, span);
    copy(r, record, signal, span);
}

static void *input_spikes(const run *r, moment now) {
    return real_at(r, scratch_plane(r, SCRATCH_PLANES),
                   now.tick % 2 * mere_round_up(r->layer->inputs, MERE_TILE));
}

static void draw_input_spikes(const run *r, moment now) {
    const mere_layer *layer = r->layer;
    const void *row = mere_view_step(&r->block->in, now.step);
    for (size_t k = 0; k < layer->inputs; k++) {
        mere_real_set(layer->target, input_spikes(r, now), k,
                      mere_poisson_count(layer, now.tick, k, mere_real_get(layer->target, row, k)));
    }
}

static void weigh_input(const run *r, const void *input, void *out, mere_span span) {
    mere_affine_for(r->layer->target)
        ->apply(r->population->input, &input, out, 1, span.first, span.end);
}

// Many inputs are weighed for the whole block at once. Each step's share waits in its output row.
static void take_input(const run *r, size_t step, mere_span span) {
    const mere_block *block = r->block;
    void *input = scratch_plane(r, INPUT);
    const size_t many_inputs = 16;
    if (r->layer->inputs < many_inputs || block->in.steps < 4) {
        weigh_input(r, mere_view_step(&block->in, step), input, span);
        return;
    }
    if (step == 0) {
        mere_affine_for(r->layer->target)
            ->apply_steps(r->population->input, &block->in, &block->out, span.first, span.end);
    }
    memcpy(real_at(r, input, span.first), real_at(r, mere_view_step(&block->out, step), span.first),
           (span.end - span.first) * r->real_size);
}

static void *input_current(const run *r) {
    return r->population->bias ? r->population->bias : scratch_plane(r, INPUT);
}

static void draw_waits(const run *r, moment now, mere_span span) {
    const mere_layer *layer = r->layer;
    const void *flags = state_plane(r, MERE_FLAG_PLANE);
    void *waits = state_plane(r, r->population->at.waits);
    for (size_t i = span.first; i < span.end; i++) {
        if (mere_real_get(layer->target, flags, i) != 0) {
            mere_real_set(layer->target, waits, i, mere_random_wait(layer, now.tick, i));
        }
    }
}

static void fire(const run *r, moment now, mere_span span) {
    const mere_population *population = r->population;
    const mere_planes *at = &population->at;
    void *current = scratch_plane(r, CURRENT);
    mere_firing firing = {.voltages = r->state,
                          .flags = state_plane(r, MERE_FLAG_PLANE),
                          .counts = state_plane(r, MERE_COUNT_PLANE),
                          .waits = at->waits ? state_plane(r, at->waits) : NULL,
                          .input = input_current(r),
                          .current = current,
                          .recount = now.micro == 0};
    if (at->neuron_memory.plane) {
        firing.record =
            recall(r, &population->neuron_recall, at->neuron_memory, now, 1, current, span);
    }
    r->kernels->fire(&population->dynamics.membrane, &firing, span);
    if (population->dynamics.longest_wait > 0) {
        draw_waits(r, now, span);
    }
    if (at->trace) {
        r->kernels->filter(&population->trace, state_plane(r, at->trace), firing.flags, NULL, span);
    }
}

static void announce(const run *r, moment now, size_t part) {
    const mere_span span = span_of(r, part);
    if (now.micro == 0 && !r->population->bias) {
        take_input(r, now.step, span);
    }
    if (r->given->neuron == MERE_LIF_FIRE_FIRST) {
        clear(r, scratch_plane(r, CURRENT), span);
        fire(r, now, span);
    }
    void *activity = state_plane(r, MERE_FLAG_PLANE);
    if (r->population->at.before_weights.plane) {
        copy(r, scratch_plane(r, FILTERED), activity, span);
        activity = scratch_plane(r, FILTERED);
        filter(r, r->population->at.before_weights, now, activity, span);
    }
    const size_t parity = now.tick % 2;
    mere_events *events = &r->board->parts[parity][part].events;
    events->sources = real_at(r, scratch_plane(r, SOURCES + parity), span.first);
    events->amounts = real_at(r, scratch_plane(r, AMOUNTS + parity), span.first);
    r->kernels->list(activity, span, events);
    if (part == 0 && r->population->bias) {
        draw_input_spikes(r, now);
    }
}

static void spread(const run *r, moment now, size_t part, void *sums) {
    const mere_fanout *fanout = &r->population->fanout;
    for (size_t from = 0; from < fanout->parts; from++) {
        r->kernels->spread(fanout, part, &r->board->parts[now.tick % 2][from].events,
                           real_at(r, sums, fanout->origins[part]));
    }
}

static void gather_current(const run *r, moment now, size_t part, mere_span span) {
    const mere_population *population = r->population;
    const mere_planes *at = &population->at;
    void *current = scratch_plane(r, CURRENT);
    clear(r, current, span);
    if (population->bias) {
        weigh_input(r, input_spikes(r, now), current, span);
    }
    if (population->first_places) {
        void *charges = state_plane(r, at->planes);
        spread(r, now, part, charges);
        r->kernels->discharge(population->first_places, population->charge_keep, charges, current,
                              span);
        return;
    }
    if (!at->before_weights.plane) {
        spread(r, now, part, current);
    }
    if (at->after_weights.plane) {
        filter(r, at->after_weights, now, current, span);
    }
    if (at->before_weights.plane) {
        spread(r, now, part, current);
    }
}

static void respond(const run *r, moment now, size_t part) {
    const mere_span span = span_of(r, part);
    gather_current(r, now, part, span);
    if (r->given->neuron == MERE_LIF_FIRE_FIRST) {
        r->kernels->add(r->state, scratch_plane(r, CURRENT), input_current(r), span);
    } else {
        fire(r, now, span);
    }
}

static void conclude(const run *r, moment now, size_t part) {
    const mere_population *population = r->population;
    const mere_span span = span_of(r, part);
    if (population->stdp) {
        r->kernels->filter(&population->stdp->traces, state_plane(r, population->at.stdp_traces),
                           state_plane(r, MERE_FLAG_PLANE), NULL, span);
    }
    if (now.micro + 1 == r->given->micro_steps) {
        r->kernels->show(mere_view_step(&r->block->out, now.step),
                         state_plane(r, population->at.shown), r->state, span);
    }
}

// Takes the block's micro steps from `first` to `end`.
static void run_parts(const run *r, size_t first, size_t end, size_t worker, size_t workers) {
    const size_t parts = r->population->fanout.parts;
    const size_t micro_steps = r->given->micro_steps;
    moment now = {first / micro_steps, first % micro_steps,
                  r->block->memory->clock[0] * micro_steps + first};
    for (size_t left = end - first; left > 0; left--) {
        for (size_t part = worker; part < parts; part += workers) {
            announce(r, now, part);
        }
        if (workers > 1) {
#pragma omp barrier
        }
        for (size_t part = worker; part < parts; part += workers) {
            respond(r, now, part);
        }
        if (r->learning) {
            mere_stdp_learn(r->layer, r->learning, r->state);
        }
        for (size_t part = worker; part < parts; part += workers) {
            conclude(r, now, part);
        }
        const bool last = now.micro + 1 == micro_steps;
        now = (moment){now.step + last, last ? 0 : now.micro + 1, now.tick + 1};
    }
}

static run begin(const mere_layer *layer, const mere_block *block) {
    bulletin *board = mere_layer_scratch(layer, block->memory);
    return (run){.layer = layer,
                 .given = layer->options,
                 .population = layer->packed,
                 .kernels = mere_spikes_for(layer->target),
                 .block = block,
                 .real_size = mere_real_size(layer->target),
                 .state = mere_layer_state(layer, block->memory).data,
                 .history = mere_layer_history(layer, block->memory).data,
                 .scratch = board + 1,
                 .board = board};
}

void mere_population_forward(const mere_layer *layer, const mere_block *block) {
    const run r = begin(layer, block);
    const size_t parts = r.population->fanout.parts;
    const int most = parts > 1 ? (int)mere_min(parts, (size_t)mere_workers_for(INFINITY)) : 1;
    const int workers = mere_contention_workers(r.population->shared_work, most);
    const size_t total = block->in.steps * r.given->micro_steps;
    size_t done = 0;
    for (size_t piece = 0; done < total && workers > 1 && (piece = mere_contention_begin()) > 0;) {
        piece = mere_min(piece, total - done);
#pragma omp parallel num_threads(workers)
        run_parts(&r, done, done + piece, (size_t)omp_get_thread_num(),
                  (size_t)omp_get_num_threads());
        mere_contention_end((double)(layer->multiply_adds * piece) / (double)r.given->micro_steps);
        done += piece;
    }
    run_parts(&r, done, total, 0, 1);
}

mere_status mere_population_adapt(mere_layer *layer, const mere_block *block) {
    run r = begin(layer, block);
    if (!r.given->stdp) {
        mere_population_forward(layer, block);
        return MERE_OK;
    }
    MERE_TRY(mere_start_learning(layer->spec, "weights", &r.learning));
    run_parts(&r, 0, block->in.steps * r.given->micro_steps, 0, 1);
    return MERE_OK;
}
