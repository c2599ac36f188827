#include "classify/family.h"

enum {
    TAPS = 9,
    MOST_TAPPED_CHANNELS = 32,
    DEGREE = 5,
    USUAL_FEATURES = 3000,
    FEWEST_NEURONS = 128,
    MOST_NEURONS = 300,
};

typedef struct {
    double input_scale, bias, radius;
    double memory;  // of the slowest neuron, as a share of the length; 0 for two steps
    double reach;   // of the delay taps, likewise; 0 for none, and tiny for adjacent steps
} reservoir;

// Taps let a neuron answer to a shape of that width, as a random convolution would.
static const reservoir reservoirs[MERE_RESERVOIRS] = {
    {0.2, 0.5, 0.9, 0, 0},    {1, 0.5, 0.9, 0, 0},      {0.5, 0.5, 0.9, 0.25, 0},
    {0.2, 0.7, 0.7, 0, 1e-9}, {0.7, 1, 0.3, 0, 1e-9},   {0.2, 0.7, 0.7, 0, 0.07},
    {0.2, 0.7, 0.7, 0, 0.2},  {0.2, 0.7, 0.7, 0, 0.55},
};

static const struct {
    mere_statistic statistic;
    size_t segments;  // 0 for the last state
} poolings[MERE_POOLINGS] = {
    {MERE_MEAN, 1}, {MERE_MAX, 1}, {MERE_MAX, 3}, {MERE_MEAN, 8}, {MERE_MEAN, 0}};

static size_t stride_of(const mere_ensemble *ensemble, size_t r) {
    const double steps = reservoirs[r].reach * (double)ensemble->length / (TAPS - 1);
    return reservoirs[r].reach > 0 ? mere_max((size_t)lround(steps), 1) : 0;
}

static double slowest_leak(const mere_ensemble *ensemble, size_t r) {
    return 1 / fmax(2, round(reservoirs[r].memory * (double)ensemble->length));
}

bool mere_ensemble_offers(const mere_ensemble *ensemble, size_t r, size_t pooling) {
    const bool tapped = reservoirs[r].reach > 0;
    const bool repeats =
        reservoirs[r].reach > 0.01 && stride_of(ensemble, r) == stride_of(ensemble, r - 1);
    return !repeats && !(tapped && ensemble->channels > MOST_TAPPED_CHANNELS) &&
           poolings[pooling].segments <= ensemble->length;
}

static size_t copies(const mere_ensemble *ensemble, size_t r, size_t pooling) {
    return ensemble->votes[r][pooling] ? mere_max(poolings[pooling].segments, 1) : 0;
}

size_t mere_ensemble_width(const mere_ensemble *ensemble, size_t r, size_t pooling) {
    return mere_times(copies(ensemble, r, pooling), ensemble->neurons[r]);
}

void mere_ensemble_size(mere_ensemble *ensemble, size_t neurons) {
    size_t used = 0;
    size_t all_copies = 0;
    for (size_t r = 0; r < MERE_RESERVOIRS; r++) {
        const size_t before = all_copies;
        for (size_t p = 0; p < MERE_POOLINGS; p++) {
            all_copies += copies(ensemble, r, p);
        }
        ensemble->neurons[r] = all_copies > before;
        used += ensemble->neurons[r];
    }
    if (neurons == 0) {
        const size_t each = USUAL_FEATURES / mere_max(all_copies, 1);
        neurons = used * mere_min(mere_max(each, FEWEST_NEURONS), MOST_NEURONS);
    }
    for (size_t r = 0; r < MERE_RESERVOIRS && used > 0; r++) {
        if (ensemble->neurons[r]) {
            ensemble->neurons[r] = neurons / used--;
            neurons -= ensemble->neurons[r];
        }
    }
}

// The only layer of a list that ends with NULL, or else all of them side by side.
static mere_spec *side_by_side(mere_spec *const *layers) {
    return layers[1] ? MERE_SPEC(parallel, layers) : layers[0];
}

static mere_spec *pooling_layer(const mere_ensemble *ensemble, size_t p) {
    const size_t segments = poolings[p].segments;
    if (segments > 1) {
        const size_t steps = (ensemble->length + segments / 2) / segments;
        return mere_pool(.statistic = poolings[p].statistic, .segments = segments, .steps = steps);
    }
    return segments ? mere_pool(.statistic = poolings[p].statistic) : mere_identity();
}

static mere_spec *branch(const mere_ensemble *ensemble, size_t r) {
    const reservoir *given = &reservoirs[r];
    mere_spec *pools[MERE_POOLINGS + 1] = {0};
    for (size_t p = 0, count = 0; p < MERE_POOLINGS; p++) {
        if (ensemble->votes[r][p]) {
            pools[count++] = pooling_layer(ensemble, p);
        }
    }
    const size_t neurons = ensemble->neurons[r];
    const size_t degree = mere_min(neurons, DEGREE);
    const double scale = given->input_scale / sqrt((double)ensemble->channels);
    const double leak = slowest_leak(ensemble, r);
    mere_spec *cell = mere_esn(
        neurons, .weights = mere_sparse(.radius = given->radius, .degree = degree),
        .input_weights = mere_uniform(.scale = scale), .bias = mere_uniform(.scale = given->bias),
        .leak = mere_log_uniform(.low = leak, .high = 1));
    const size_t stride = stride_of(ensemble, r);
    return stride ? mere_chain(mere_delay(.delays = TAPS - 1, .stride = stride), cell,
                               side_by_side(pools))
                  : mere_chain(cell, side_by_side(pools));
}

mere_spec *mere_ensemble_network(const mere_ensemble *ensemble) {
    mere_spec *branches[MERE_RESERVOIRS + 1] = {0};
    for (size_t r = 0, count = 0; r < MERE_RESERVOIRS; r++) {
        if (ensemble->neurons[r]) {
            branches[count++] = branch(ensemble, r);
        }
    }
    return mere_network(mere_list(side_by_side(branches), mere_ridge()));
}

static void describe_poolings(const mere_ensemble *ensemble, size_t r, mere_text *text) {
    const char *joint = ": ";
    for (size_t p = 0; p < MERE_POOLINGS; p++) {
        if (!ensemble->votes[r][p]) {
            continue;
        }
        if (poolings[p].segments > 1) {
            mere_text_add(text, "%s%zu segment %s", joint, poolings[p].segments,
                          poolings[p].statistic == MERE_MAX ? "maxima" : "means");
        } else {
            mere_text_add(text, "%s%s", joint,
                          poolings[p].segments == 0           ? "last state"
                          : poolings[p].statistic == MERE_MAX ? "maximum"
                                                              : "mean");
        }
        joint = ", ";
    }
}

void mere_ensemble_describe(const mere_ensemble *ensemble, mere_text *text) {
    for (size_t r = 0; r < MERE_RESERVOIRS; r++) {
        if (!ensemble->neurons[r]) {
            continue;
        }
        mere_text_add(text, "%zu %sneuron%s", ensemble->neurons[r],
                      reservoirs[r].memory > 0 ? "slow " : "", ensemble->neurons[r] > 1 ? "s" : "");
        if (stride_of(ensemble, r)) {
            mere_text_add(text, " on %d taps %zu apart", TAPS, stride_of(ensemble, r));
        }
        describe_poolings(ensemble, r, text);
        mere_text_add(text, "; ");
    }
}
