// Excitatory weights follow a pair rule that depends on the weight, and inhibitory ones a symmetric
// rule that steers the rate. An inhibitory weight that falls to nothing is -0, so its sign still
// tells its source.
#include "layers/spiking/stdp.h"

#include <string.h>

static mere_status find_signs(const mere_matrix *weights, mere_stdp_neuron *neurons) {
    for (size_t k = 0; k < mere_matrix_entries(weights); k++) {
        mere_stdp_neuron *source = &neurons[weights->columns[k]];
        const double sign = copysign(1, weights->values[k]);
        if (source->sign == -sign) {
            return mere_fail(MERE_EINVAL,
                             "spiking: \"stdp\" needs weights that obey Dale's law, but those "
                             "from neuron %u have both signs",
                             weights->columns[k]);
        }
        source->sign = sign;
        source->excites = sign > 0;
    }
    return MERE_OK;
}

mere_status mere_stdp_pack(const mere_layer *layer, mere_population *population, size_t part_rows) {
    const mere_spiking_options *given = layer->options;
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const size_t count = mere_matrix_entries(weights);
    mere_stdp *stdp = population->stdp = mere_alloc(1, sizeof *stdp);
    if (!stdp || !(stdp->slots = mere_alloc(count, sizeof *stdp->slots)) ||
        !(stdp->neurons = mere_alloc(layer->neurons, sizeof *stdp->neurons))) {
        return MERE_ENOMEM;
    }
    MERE_TRY(find_signs(weights, stdp->neurons));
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
        free(stdp->neurons);
        free(stdp->slots);
        free(stdp->entries);
        free(stdp);
    }
}

static void gather_traces(const mere_layer *layer, void *state) {
    const mere_spiking_options *given = layer->options;
    const mere_population *population = layer->packed;
    const void *flags = mere_plane(layer, state, MERE_FLAG_PLANE);
    const void *traces = mere_plane(layer, state, population->at.stdp_traces);
    const double excess = 2 * given->stdp_inhibitory_tau * given->stdp_target_rate;
    for (size_t i = 0; i < layer->neurons; i++) {
        double decayed[MERE_STDP_TRACES];
        for (size_t t = 0; t < MERE_STDP_TRACES; t++) {
            decayed[t] = population->stdp->traces.keep[t] *
                         mere_real_get(layer->target, traces, t * population->at.stride + i);
        }
        mere_stdp_neuron *neuron = &population->stdp->neurons[i];
        neuron->growth = neuron->sign > 0
                             ? given->stdp_rate * decayed[MERE_TRACE_PLUS]
                             : given->stdp_inhibitory_rate * decayed[MERE_TRACE_INHIBITORY];
        neuron->limit =
            mere_real_get(layer->target, flags, i) != 0 ? INFINITY : given->stdp_max_weight;
        neuron->change[0] = given->stdp_inhibitory_rate * (decayed[MERE_TRACE_INHIBITORY] - excess);
        neuron->change[1] = -given->stdp_rate * given->stdp_asymmetry * decayed[MERE_TRACE_MINUS];
    }
}

static bool has_fired(const mere_stdp_neuron *neuron) {
    return neuron->limit == INFINITY;
}

typedef struct {
    mere_target target;
    const mere_fanout *fanout;
    const mere_stdp *stdp;
    const mere_matrix *weights;
    double most, per_most, mu_plus, mu_minus;
} learning;

// Exact, and without the branch that a comparison compiles to: many weights sit at 0.
static inline double positive_part(double value) {
    return 0.5 * (value + fabs(value));
}

static inline double dependence(double room, double mu) {
    return mu == 1 ? room : mu == 0 ? room > 0 : pow(room, mu);
}

static inline void set_weight(const learning *l, size_t entry, size_t slot, double sign,
                              double size, double limit) {
    const double weight = l->weights->values[entry] = sign * (size < limit ? size : limit);
    mere_real_set(l->target, l->fanout->weights, slot, weight);
}

static inline __attribute__((always_inline)) void update_incoming(learning l, size_t to) {
    for (size_t k = l.weights->starts[to], end = l.weights->starts[to + 1]; k < end; k++) {
        const mere_stdp_neuron *from = &l.stdp->neurons[l.weights->columns[k]];
        const double size = fabs(l.weights->values[k]);
        const double room = positive_part(l.most - from->excites * size) * l.per_most;
        set_weight(&l, k, l.stdp->slots[k], from->sign,
                   size + from->growth * dependence(room, l.mu_plus), from->limit);
    }
}

static inline __attribute__((always_inline)) void update_outgoing(learning l, size_t from,
                                                                  size_t part) {
    const uint32_t *starts = l.fanout->starts + part * l.fanout->sources + from;
    const double sign = l.stdp->neurons[from].sign;
    size_t end = starts[1];
    while (end > starts[0] && l.stdp->entries[end - 1] == UINT32_MAX) {
        end--;
    }
    for (size_t slot = starts[0]; slot < end; slot++) {
        const size_t entry = l.stdp->entries[slot];
        const mere_stdp_neuron *to = &l.stdp->neurons[mere_fanout_place(l.fanout, part, slot)];
        // the packed weights lie in order, so they are quicker to read where they are not rounded
        const double size =
            fabs(l.target.precision == MERE_F64 ? ((const double *)l.fanout->weights)[slot]
                                                : l.weights->values[entry]);
        const double share = sign > 0 ? dependence(size * l.per_most, l.mu_minus) : 1;
        set_weight(&l, entry, slot, sign, positive_part(size + share * to->change[sign > 0]),
                   l.most);
    }
}

static inline __attribute__((always_inline)) void update_fired(learning l) {
    for (size_t i = 0; i < l.weights->rows; i++) {
        if (has_fired(&l.stdp->neurons[i])) {
            update_incoming(l, i);
        }
    }
    for (size_t i = 0; i < l.weights->rows; i++) {
        for (size_t part = 0; has_fired(&l.stdp->neurons[i]) && part < l.fanout->parts; part++) {
            update_outgoing(l, i, part);
        }
    }
}

void mere_stdp_learn(const mere_layer *layer, mere_matrix *weights, void *state) {
    const mere_spiking_options *given = layer->options;
    const mere_population *population = layer->packed;
    mere_stdp *stdp = population->stdp;
    const learning l = {layer->target,
                        &population->fanout,
                        stdp,
                        weights,
                        given->stdp_max_weight,
                        1 / given->stdp_max_weight,
                        given->stdp_mu_plus,
                        given->stdp_mu_minus};
    gather_traces(layer, state);
    // as constants, the usual settings leave no choices in the inner loops
    if (l.target.precision == MERE_F64 && l.mu_plus == 1 && l.mu_minus == 1) {
        update_fired((learning){
            {l.target.isa, MERE_F64}, l.fanout, stdp, weights, l.most, l.per_most, 1, 1});
    } else {
        update_fired(l);
    }
    // the first micro step also brings down the weights that began above the limit
    for (size_t k = 0; !stdp->bounded && k < mere_matrix_entries(weights); k++) {
        const double weight = weights->values[k];
        set_weight(&l, k, stdp->slots[k], copysign(1, weight), fabs(weight), l.most);
    }
    stdp->bounded = true;
}
