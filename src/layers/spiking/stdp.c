// Excitatory weights follow a pair rule that depends on the weight, and inhibitory ones a symmetric
// rule that steers the rate. An inhibitory weight that falls to nothing is -0, so its sign still
// tells its source.
#include "layers/spiking/stdp.h"

#include <string.h>

static mere_status check_dale(const mere_matrix *weights) {
    enum { EXCITES = 1, INHIBITS = 2 };
    unsigned char *signs = mere_alloc(weights->cols, 1);
    mere_status status = signs ? MERE_OK : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < mere_matrix_entries(weights); k++) {
        const uint32_t source = weights->columns[k];
        signs[source] |= signbit(weights->values[k]) ? INHIBITS : EXCITES;
        if (signs[source] == (EXCITES | INHIBITS)) {
            status = mere_fail(MERE_EINVAL,
                               "spiking: \"stdp\" needs weights that obey Dale's law, but those "
                               "from neuron %u have both signs",
                               source);
        }
    }
    free(signs);
    return status;
}

mere_status mere_stdp_pack(const mere_layer *layer, mere_population *population, size_t part_rows) {
    const mere_spiking_options *given = layer->options;
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const size_t count = mere_matrix_entries(weights);
    MERE_TRY(check_dale(weights));
    mere_stdp *stdp = population->stdp = mere_alloc(1, sizeof *stdp);
    if (!stdp || !(stdp->slots = mere_alloc(count, sizeof *stdp->slots))) {
        return MERE_ENOMEM;
    }
    const double taus[] = {given->stdp_tau_plus, given->stdp_tau_minus, given->stdp_inhibitory_tau};
    for (size_t t = 0; t < MERE_STDP_TRACES; t++) {
        stdp->traces.keep[t] = exp(-1 / (taus[t] * (double)given->micro_steps));
        stdp->traces.gain[t] = 1;
    }
    stdp->traces.count = MERE_STDP_TRACES;
    MERE_TRY(mere_fanout_init(
        &population->fanout, layer->target,
        &(mere_fanout_source){mere_matrix_view(weights), part_rows, NULL, stdp->slots}));
    const size_t slots = mere_fanout_slots(&population->fanout);
    if (!(stdp->entries = mere_alloc(slots, sizeof *stdp->entries))) {
        return MERE_ENOMEM;
    }
    memset(stdp->entries, 0xff, slots * sizeof *stdp->entries);
    for (size_t k = 0; k < count; k++) {
        stdp->entries[stdp->slots[k]] = (uint32_t)k;
    }
    return MERE_OK;
}

void mere_stdp_free(mere_stdp *stdp) {
    if (stdp) {
        free(stdp->slots);
        free(stdp->entries);
        free(stdp);
    }
}

typedef struct {
    mere_spiking_options given;
    mere_target target;
    const mere_population *population;
    mere_matrix *weights;
    const void *flags, *traces[MERE_STDP_TRACES];
} lesson;

static bool fired(const lesson *l, size_t neuron) {
    return mere_real_get(l->target, l->flags, neuron) != 0;
}

// As it is after this micro step's decay.
static double trace(const lesson *l, size_t which, size_t neuron) {
    return l->population->stdp->traces.keep[which] *
           mere_real_get(l->target, l->traces[which], neuron);
}

static double dependence(double room, double mu) {
    if (room <= 0) {
        return 0;
    }
    return mu == 1 ? room : mu == 0 ? 1 : pow(room, mu);
}

static inline void update(const lesson *l, size_t entry, size_t to, bool to_fired, size_t from,
                          bool from_fired) {
    const mere_spiking_options *given = &l->given;
    const double most = given->stdp_max_weight;
    const double old = l->weights->values[entry];
    double size = fabs(old);
    if (signbit(old)) {
        const double excess = 2 * given->stdp_inhibitory_tau * given->stdp_target_rate;
        size += to_fired ? given->stdp_inhibitory_rate * trace(l, MERE_TRACE_INHIBITORY, from) : 0;
        if (from_fired) {
            size += given->stdp_inhibitory_rate * (trace(l, MERE_TRACE_INHIBITORY, to) - excess);
        }
    } else {
        if (to_fired) {
            size += given->stdp_rate * dependence(1 - size / most, given->stdp_mu_plus) *
                    trace(l, MERE_TRACE_PLUS, from);
        }
        if (from_fired) {
            size -= given->stdp_rate * given->stdp_asymmetry *
                    dependence(size / most, given->stdp_mu_minus) * trace(l, MERE_TRACE_MINUS, to);
        }
    }
    size = size > 0 ? size : 0;
    const double weight = l->weights->values[entry] = copysign(size < most ? size : most, old);
    mere_real_set(l->target, l->population->fanout.weights, l->population->stdp->slots[entry],
                  weight);
}

static void update_incoming(const lesson *l, size_t to) {
    const mere_matrix *weights = l->weights;
    for (size_t k = weights->starts[to]; k < weights->starts[to + 1]; k++) {
        update(l, k, to, true, weights->columns[k], fired(l, weights->columns[k]));
    }
}

// Those to a neuron that also fired were updated with its incoming weights.
static void update_outgoing(const lesson *l, size_t from) {
    const mere_fanout *fanout = &l->population->fanout;
    for (size_t part = 0; part < fanout->parts; part++) {
        const uint32_t *starts = fanout->starts + part * fanout->sources + from;
        for (size_t slot = starts[0]; slot < starts[1]; slot++) {
            const uint32_t entry = l->population->stdp->entries[slot];
            const size_t to = mere_fanout_place(fanout, part, slot);
            if (entry != UINT32_MAX && !fired(l, to)) {
                update(l, entry, to, false, from, true);
            }
        }
    }
}

void mere_stdp_learn(const mere_layer *layer, mere_matrix *weights, void *state) {
    const mere_population *population = layer->packed;
    lesson l = {*(const mere_spiking_options *)layer->options,
                layer->target,
                population,
                weights,
                mere_plane(layer, state, MERE_FLAG_PLANE),
                {0}};
    for (size_t t = 0; t < MERE_STDP_TRACES; t++) {
        l.traces[t] = mere_plane(layer, state, population->at.stdp_traces + t);
    }
    for (size_t i = 0; i < layer->neurons; i++) {
        if (fired(&l, i)) {
            update_incoming(&l, i);
            update_outgoing(&l, i);
        }
    }
    // the first micro step also brings down the weights that began above the limit
    for (size_t k = 0; !population->stdp->bounded && k < mere_matrix_entries(weights); k++) {
        update(&l, k, 0, false, 0, false);
    }
    population->stdp->bounded = true;
}
