// Windows run side by side in the vector lanes. The readout is outside the circuit, so that each
// lane is scored, and closes its loop, at steps of its own.
#include "finetune/gradient.h"

#include "base/resources.h"
#include "base/threads.h"
#include "evaluate/tally.h"

#include <omp.h>
#include <string.h>

enum { MOST_LANES = 32 };

// What one thread works in.
typedef struct {
    char *tape;       // the nodes' values at each step, after zeros for the longest lag
    char *ring;       // the loss's derivatives with respect to those of the latest steps
    char *link_sums;  // a vector for each link
    double *slopes;   // of the loss with respect to the outputs: lanes x most_scored x outputs
    double *features, *pull, *outputs;  // of one lane's step, but for outputs: lanes x outputs
    double *gradient, loss;
} room;

struct mere_backprop {
    mere_backprop_options options;
    const mere_forward *forward;
    const mere_circuit *circuit;
    mere_target target;
    size_t lanes, row;  // the reals in one step
    size_t ring_steps;  // a power of 2
    size_t inputs, features, outputs, size, most_scored;
    int workers;
    room rooms[];
};

// Up to a lane's worth of windows, on their way forwards and then backwards.
typedef struct {
    const mere_backprop *b;
    room *room;
    const mere_window *windows;
    size_t count, steps;
    mere_linear_map readout;
    size_t next[MOST_LANES];  // scored row
} group;

mere_window mere_whole_piece(const mere_subset *subset, size_t piece) {
    const mere_segment *whole = &subset->pieces.items[piece];
    return (mere_window){piece, 0, whole->end - whole->start, whole->first, whole->stop, SIZE_MAX};
}

// ---- Memory

static mere_status make_room(const mere_backprop *b, room *r) {
    const size_t real = mere_real_size(b->target);
    const size_t tape_steps = b->circuit->longest_lag + b->options.most_steps;
    r->tape = mere_alloc_aligned((tape_steps + b->ring_steps) * b->row +
                                     b->circuit->link_count * b->lanes / MERE_RUN_VECTORS,
                                 real);
    const size_t slopes = b->lanes * b->most_scored * b->outputs;
    r->slopes =
        mere_alloc(slopes + 2 * b->features + b->lanes * b->outputs + b->size, sizeof(double));
    MERE_TRY(r->tape && r->slopes ? MERE_OK : MERE_ENOMEM);
    memset(r->tape, 0, tape_steps * b->row * real);
    r->ring = r->tape + tape_steps * b->row * real;
    r->link_sums = r->ring + b->ring_steps * b->row * real;
    r->features = r->slopes + slopes;
    r->pull = r->features + b->features;
    r->outputs = r->pull + b->features;
    r->gradient = r->outputs + b->lanes * b->outputs;
    return MERE_OK;
}

mere_status mere_backprop_new(const mere_backprop_options *options, mere_backprop **backprop) {
    const mere_parameters *parameters = options->parameters;
    const mere_model *model = parameters->model;
    const mere_circuit *circuit = &parameters->tracer.circuit;
    const mere_target target = {model->target.isa, options->precision};
    const size_t lanes = MERE_RUN_VECTORS * mere_vector_lanes(target);
    const size_t groups = mere_divide_up(options->most_windows, lanes);
    const double work = (double)(groups * options->most_steps) * (double)circuit->link_count * 8;
    const size_t workers = mere_min((size_t)mere_workers_for(work), groups);
    mere_backprop *b = *backprop = mere_alloc(1, sizeof *b + workers * sizeof(room));
    MERE_TRY(b ? MERE_OK : MERE_ENOMEM);
    *b = (mere_backprop){*options,
                         &parameters->training,
                         circuit,
                         target,
                         lanes,
                         circuit->node_count * lanes,
                         1,
                         model->inputs,
                         model->features,
                         model->outputs,
                         parameters->count + model->outputs * (model->features + 1),
                         options->class_weights ? 1 : options->most_steps,
                         (int)workers};
    while (b->ring_steps <= circuit->longest_lag) {
        b->ring_steps *= 2;
    }
    const double steps = (double)(options->most_steps + 2 * b->ring_steps);
    MERE_TRY(mere_require_memory(steps * (double)(workers * b->row * mere_real_size(target)),
                                 "fine-tuning"));
    for (size_t w = 0; w < workers; w++) {
        MERE_TRY(make_room(b, &b->rooms[w]));
    }
    return MERE_OK;
}

void mere_backprop_free(mere_backprop *backprop) {
    for (int w = 0; backprop && w < backprop->workers; w++) {
        free(backprop->rooms[w].tape);
        free(backprop->rooms[w].slopes);
    }
    free(backprop);
}

// The step may be before the first, by up to the longest lag.
static char *values_at(const group *g, size_t step) {
    return g->room->tape +
           (g->b->circuit->longest_lag + step) * g->b->row * mere_real_size(g->b->target);
}

static size_t ring_place(const group *g, size_t step, size_t node, size_t lane) {
    return (step & (g->b->ring_steps - 1)) * g->b->row + node * g->b->lanes + lane;
}

// ---- The readout and the loss

static size_t step_of(const group *g, size_t lane, size_t scored) {
    const mere_subset *subset = g->b->forward->subset;
    const mere_window *window = &g->windows[lane];
    return subset->rows[scored] - subset->pieces.items[window->piece].start - window->skipped;
}

static double *slopes_of(const group *g, size_t lane, size_t scored) {
    return g->room->slopes +
           (lane * g->b->most_scored + scored - g->windows[lane].first) * g->b->outputs;
}

static void read_features(const group *g, size_t lane, size_t step) {
    const mere_backprop *b = g->b;
    const mere_signal *signals = b->forward->tracer->outputs;
    for (size_t f = 0; f < b->features; f++) {
        const double value = mere_real_get(b->target, values_at(g, step - signals[f].lag),
                                           signals[f].node * b->lanes + lane);
        g->room->features[f] = b->forward->factors[f] * value - g->readout.mean[f];
    }
}

static void read_out(const group *g, size_t lane, size_t step) {
    const size_t width = g->b->features;
    const double *features = g->room->features;
    read_features(g, lane, step);
    for (size_t m = 0; m < g->b->outputs; m++) {
        const double *weights = g->readout.weights + m * width;
        double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
        for (size_t f = 0; f < width; f++) {
            sum += weights[f] * features[f];
        }
        g->room->outputs[lane * g->b->outputs + m] =
            sum + (g->readout.bias ? g->readout.bias[m] : 0);
    }
}

static double loss_of(const mere_backprop *b, const double *outputs, const double *targets,
                      double *slopes) {
    double loss = 0;
    if (!b->options.class_weights) {
        for (size_t m = 0; m < b->outputs; m++) {
            slopes[m] = 2 * (outputs[m] - targets[m]);
            loss += slopes[m] * slopes[m] / 4;
        }
        return loss;
    }
    // of standardised indicators, only the true class's is positive
    const size_t truth = mere_greatest(targets, b->outputs);
    const double weight = targets[truth] > 0 ? b->options.class_weights[truth] : 0;
    memcpy(slopes, outputs, b->outputs * sizeof *slopes);
    loss = mere_softmax(slopes, b->outputs, 1) - outputs[truth];
    for (size_t m = 0; m < b->outputs; m++) {
        slopes[m] = weight * (slopes[m] - (m == truth));
    }
    return weight * loss;
}

// ---- Closing the loop: given node 1 + i is input i, and the feedback follows

static size_t looped_nodes(const mere_backprop *b) {
    return b->inputs + (b->forward->tracer->feedback ? b->outputs : 0);
}

// What looped node k holds for a standardised output, or its slope if there is no `output`.
static double looped_value(const mere_backprop *b, size_t k, const double *output) {
    const mere_model *model = b->options.parameters->model;
    const double *to = k < b->inputs ? model->input_scaling : model->output_scaling;
    const double *from = b->options.holdout->scaling;
    const size_t m = k % b->outputs;
    const double raw =
        output ? *output * from[b->outputs + m] + from[m] - (to ? to[m] : 0) : from[b->outputs + m];
    return to ? raw / to[b->outputs + m] : raw;
}

// ---- Forwards

static void feed(const group *g, size_t lane, size_t step) {
    const mere_backprop *b = g->b;
    const mere_forward *forward = b->forward;
    const mere_window *window = &g->windows[lane];
    // a lane that has ended goes on with its last row, and counts for nothing
    const size_t at =
        forward->starts[window->piece] + window->skipped + mere_min(step, window->steps - 1);
    const double *given = forward->given + at * forward->given_count;
    char *values = values_at(g, step);
    for (size_t i = 0; i < forward->given_count; i++) {
        mere_real_set(b->target, values, forward->given_nodes[i] * b->lanes + lane, given[i]);
    }
    for (size_t k = 0; step >= window->open_steps && k < looped_nodes(b); k++) {
        const double *output = g->room->outputs + lane * b->outputs + k % b->outputs;
        mere_real_set(b->target, values, (1 + k) * b->lanes + lane, looped_value(b, k, output));
    }
}

static void start(group *g) {
    const mere_backprop *b = g->b;
    memset(g->room->tape, 0, (size_t)(values_at(g, 0) - g->room->tape));
    for (size_t lane = 0; lane < g->count; lane++) {
        const mere_window *window = &g->windows[lane];
        g->next[lane] = window->first;
        g->steps = mere_max(g->steps, window->steps);
        if (!b->options.closes && b->circuit->longest_lag > 0) {
            mere_forward_scramble(b->forward, window->piece, b->target,
                                  values_at(g, (size_t)-1) + lane * mere_real_size(b->target),
                                  b->lanes);
        }
    }
}

static void run_forwards(group *g) {
    const mere_backprop *b = g->b;
    for (size_t step = 0; step < g->steps; step++) {
        for (size_t lane = 0; lane < g->count; lane++) {
            feed(g, lane, step);
        }
        mere_circuit_for(b->target)->run(b->circuit, values_at(g, step), NULL, 1);
        for (size_t lane = 0; lane < g->count; lane++) {
            const size_t scored = g->next[lane];
            const bool counts = scored < g->windows[lane].stop && step_of(g, lane, scored) == step;
            if (counts || step + 1 >= g->windows[lane].open_steps) {
                read_out(g, lane, step);
            }
            if (counts) {
                g->room->loss += loss_of(b, g->room->outputs + lane * b->outputs,
                                         b->forward->subset->targets + scored * b->outputs,
                                         slopes_of(g, lane, g->next[lane]++));
            }
        }
    }
}

// ---- Backwards: `outputs` now holds the loss's derivatives with respect to them

static void pass_through_readout(const group *g, size_t lane, size_t step) {
    const mere_backprop *b = g->b;
    const size_t width = b->features;
    const double *restrict features = g->room->features;
    double *restrict pull = g->room->pull;
    double *of_weights = g->room->gradient + b->options.parameters->count;
    read_features(g, lane, step);
    memset(pull, 0, width * sizeof *pull);
    for (size_t m = 0; m < b->outputs; m++) {
        const double slope = g->room->outputs[lane * b->outputs + m];
        const double *weights = g->readout.weights + m * width;
        double *sums = of_weights + m * width;
#pragma omp simd
        for (size_t f = 0; f < width; f++) {
            pull[f] += slope * weights[f];
            sums[f] += slope * features[f];
        }
        of_weights[b->outputs * width + m] += slope;
    }
    for (size_t f = 0; f < width; f++) {
        const mere_signal signal = b->forward->tracer->outputs[f];
        const size_t at = ring_place(g, step - signal.lag, signal.node, lane);
        mere_real_set(b->target, g->room->ring, at,
                      mere_real_get(b->target, g->room->ring, at) +
                          b->forward->factors[f] * pull[f]);
    }
}

static void seed(group *g, size_t lane, size_t step) {
    const mere_window *window = &g->windows[lane];
    const bool counts =
        g->next[lane] > window->first && step_of(g, lane, g->next[lane] - 1) == step;
    const double *slopes = counts ? slopes_of(g, lane, --g->next[lane]) : NULL;
    for (size_t m = 0; slopes && m < g->b->outputs; m++) {
        g->room->outputs[lane * g->b->outputs + m] += slopes[m];
    }
    if (counts || step + 1 >= window->open_steps) {
        pass_through_readout(g, lane, step);
        memset(g->room->outputs + lane * g->b->outputs, 0, g->b->outputs * sizeof(double));
    }
}

static void pass_through_loop(const group *g, size_t lane, size_t step) {
    const mere_backprop *b = g->b;
    for (size_t k = 0; step >= g->windows[lane].open_steps && k < looped_nodes(b); k++) {
        g->room->outputs[lane * b->outputs + k % b->outputs] +=
            looped_value(b, k, NULL) *
            mere_real_get(b->target, g->room->ring, ring_place(g, step, 1 + k, lane));
    }
}

static void run_backwards(group *g) {
    const mere_backprop *b = g->b;
    const size_t real = mere_real_size(b->target);
    const size_t vector = b->lanes / MERE_RUN_VECTORS;
    memset(g->room->ring, 0, (b->ring_steps * b->row + b->circuit->link_count * vector) * real);
    memset(g->room->outputs, 0, b->lanes * b->outputs * sizeof(double));
    for (size_t step = g->steps; step-- > 0;) {
        for (size_t lane = 0; lane < g->count; lane++) {
            seed(g, lane, step);
        }
        mere_circuit_for(b->target)->propagate(b->circuit, values_at(g, step), g->room->ring,
                                               b->ring_steps, step, g->room->link_sums);
        for (size_t lane = 0; b->options.closes && lane < g->count; lane++) {
            pass_through_loop(g, lane, step);
        }
        memset(g->room->ring + ring_place(g, step, 0, 0) * real, 0, b->row * real);
    }
    mere_circuit_for(b->target)->collect(b->circuit, g->room->link_sums, g->room->gradient);
}

double mere_backpropagate(mere_backprop *backprop, const mere_window *windows, size_t count,
                          mere_linear_map readout, double *gradient) {
    mere_backprop *b = backprop;
    for (int w = 0; w < b->workers; w++) {
        memset(b->rooms[w].gradient, 0, b->size * sizeof *gradient);
        b->rooms[w].loss = 0;
    }
    // a fixed share for each thread keeps the sums the same from run to run
#pragma omp parallel for num_threads(b->workers) schedule(static)
    for (size_t first = 0; first < count; first += b->lanes) {
        group g = {b, &b->rooms[omp_get_thread_num()], windows + first,
                   mere_min(b->lanes, count - first), .readout = readout};
        start(&g);
        run_forwards(&g);
        run_backwards(&g);
    }
    const mere_parameters *parameters = b->options.parameters;
    double loss = 0;
    memset(gradient, 0, b->size * sizeof *gradient);
    for (const room *r = b->rooms; r < b->rooms + b->workers; r++) {
        loss += r->loss;
        for (size_t k = 0; k < b->size; k++) {
            gradient[k] += r->gradient[k] * (k < parameters->count ? parameters->slopes[k] : 1);
        }
    }
    return loss;
}
