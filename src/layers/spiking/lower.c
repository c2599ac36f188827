// Lowers a spiking population. Its weights are fixed there, so filters always follow them.
#include "layers/code/program.h"
#include "layers/spiking/population.h"

#include <string.h>

typedef struct {
    mere_program *program;
    const mere_layer *layer;
    const mere_spiking_options *given;
    const mere_population *population;
    mere_slice count;  // of the neurons, as an argument
    mere_slice voltages, spikes, feature;
    mere_slice input, current;  // the input's share of the current, and the synapses'
    double *values;             // room for two for each neuron
} lowering;

static mere_slice doubles(const lowering *l, const char *name, double first, double second) {
    return mere_lower_array(l->program, name, MERE_PLAIN, MERE_TYPE_DOUBLE,
                            (const double[]){first, second}, 2);
}

static void add_input(const lowering *l, mere_slice out, mere_slice in) {
    mere_matrix *scaled = mere_matrix_copy(mere_layer_matrix(l->layer, "input_weights"));
    for (size_t k = 0; scaled && k < mere_matrix_entries(scaled); k++) {
        scaled->values[k] *= l->given->input_strength;
    }
    mere_lower_product(l->program, out, "input_weights", scaled, in);
    mere_matrix_free(scaled);
}

typedef struct {
    mere_slice past, now;
    size_t lags;
} ring;

// Adds the past to the current. The present must then be recorded.
static ring lower_recall(const lowering *l, const mere_recall *recall) {
    double table[MERE_MOST_DIRECT_LAGS + 3 * MERE_MOST_MODES];
    memcpy(table, recall->weights, recall->direct * sizeof *table);
    size_t used = recall->direct;
    for (size_t m = 0; m < recall->modes; m++) {
        table[used++] = recall->mode[m].loss;
        table[used++] = recall->mode[m].leaving;
        table[used++] = recall->mode[m].weight;
    }
    const size_t neurons = l->layer->neurons;
    const mere_slice past =
        mere_lower_state(l->program, "past", neurons * (recall->lags + 1), NULL);
    const mere_slice now = mere_lower_clock(l->program, "now", 1);
    const mere_slice modes = mere_lower_state(l->program, "modes", neurons * recall->modes, NULL);
    mere_lower_call(l->program, "add_recall", neurons * used, l->current, l->count, past,
                    mere_whole(recall->lags), now,
                    mere_lower_reals(l->program, "lags", table, used), mere_whole(recall->direct),
                    modes, mere_whole(recall->modes));
    return (ring){past, now, recall->lags};
}

static void record(const lowering *l, ring into, mere_slice values) {
    mere_lower_call(l->program, "record", 0, into.past, l->count, values, mere_whole(into.lags),
                    into.now);
}

static void lower_filter(const lowering *l) {
    const mere_dynamics *dynamics = &l->population->dynamics;
    const mere_filters *filters = &dynamics->filters;
    const size_t neurons = l->layer->neurons;
    if (filters->count == 0) {
        mere_lower_mix(l->program, l->current, dynamics->synapse_gain, l->current, 0, l->current);
        record(l, lower_recall(l, &l->population->synapse_recall), l->current);
        return;
    }
    const mere_slice all = mere_lower_state(l->program, "filters", filters->count * neurons, NULL);
    for (size_t m = 0; m < filters->count; m++) {
        const mere_slice own = mere_part(all, m * neurons, neurons);
        mere_lower_mix(l->program, own, filters->keep[m], own, filters->gain[m], l->current);
    }
    mere_lower_copy(l->program, l->current, all);
    for (size_t m = 1; m < filters->count; m++) {
        mere_lower_mix(l->program, l->current, 1, l->current, 1,
                       mere_part(all, m * neurons, neurons));
    }
}

static void lower_charges(const lowering *l, const mere_matrix *weights) {
    const size_t count = mere_matrix_entries(weights);
    double *decays = mere_lower_doubles(l->program, 4 * count);
    size_t *places = mere_alloc(count + weights->rows, sizeof *places);
    mere_lower_fail(l->program, places ? MERE_OK : MERE_ENOMEM);
    if (decays && places) {
        mere_draw_decays(l->layer, decays + 2 * count, decays + 3 * count);
        for (size_t k = 0; k < count; k++) {
            decays[2 * k] = decays[2 * count + k];
            decays[2 * k + 1] = decays[3 * count + k];
            places[k] = weights->columns[k];
        }
        for (size_t i = 0; i < weights->rows; i++) {
            places[count + i] = weights->starts[i + 1] - weights->starts[i];
        }
        const mere_slice charges = mere_lower_state(l->program, "charges", count, NULL);
        const mere_slice factors = mere_lower_reals(l->program, "decays", decays, 2 * count);
        const mere_slice both =
            mere_lower_places(l->program, "sources", places, count + weights->rows);
        mere_lower_call(l->program, "discharge", 2 * count, l->current, l->count, l->spikes,
                        charges, factors, both, mere_part(both, count, weights->rows));
    }
    free(decays);
    free(places);
}

static void lower_current(const lowering *l, mere_slice in) {
    mere_matrix *weights = mere_spec_held(l->layer->spec, "weights");
    if (l->population->first_places && mere_matrix_entries(weights) > 0) {
        lower_charges(l, weights);
    } else {
        mere_lower_load(l->program, l->current, "zero", NULL);
        mere_lower_product(l->program, l->current, "weights", weights, l->spikes);
    }
    if (l->given->encoding == MERE_AS_POISSON) {
        // input spikes pass through the synapses too
        const mere_slice counts = mere_lower_work(l->program, in.count);
        const mere_slice rate =
            doubles(l, "rate", l->given->input_rate, (double)l->given->micro_steps);
        mere_lower_call(l->program, "draw_spikes", in.count, counts, mere_whole(in.count), in, rate,
                        mere_whole(l->population->input_seed),
                        mere_lower_clock(l->program, "clock", 2));
        add_input(l, l->current, counts);
    }
    if (l->population->at.after_weights.plane || l->population->at.before_weights.plane) {
        lower_filter(l);
    }
}

// values += constant
static void add_constant(const lowering *l, mere_slice values, double constant) {
    if (constant != 0) {
        const mere_slice spread = mere_lower_work(l->program, values.count);
        mere_lower_call(l->program, "load", 0, spread, l->count,
                        mere_lower_reals(l->program, "offset", &constant, 1), mere_whole(0));
        mere_lower_mix(l->program, values, 1, values, 1, spread);
    }
}

static void lower_threshold(const lowering *l) {
    const mere_dynamics *dynamics = &l->population->dynamics;
    const mere_membrane *membrane = &dynamics->membrane;
    const size_t wait =
        dynamics->longest_wait > 0 ? 0 : (size_t)fmin(ceil(membrane->wait), UINT32_MAX);
    const size_t longest = (size_t)fmin(ceil(dynamics->longest_wait), UINT32_MAX);
    l->program->largest_place = mere_max(l->program->largest_place, mere_max(wait, longest));
    const mere_slice waits =
        mere_lower_array(l->program, "waits", MERE_STATE, MERE_TYPE_PLACE, NULL,
                         l->population->at.waits ? l->layer->neurons : 0);
    const double levels[] = {l->given->threshold, membrane->reset};
    mere_lower_call(l->program, "fire", 0, l->voltages, l->count, l->spikes,
                    mere_lower_reals(l->program, "levels", levels, 2),
                    mere_whole(mere_is_discrete(l->given)), waits, mere_whole(wait),
                    mere_whole(membrane->clamped));
    if (dynamics->longest_wait > 0) {
        const mere_slice law = doubles(l, "law", l->given->order, log(dynamics->longest_wait));
        mere_lower_call(l->program, "draw_waits", 0, waits, l->count, l->spikes, law,
                        mere_whole(l->population->wait_seed),
                        mere_lower_clock(l->program, "clock", 2));
    }
}

static void lower_firing(const lowering *l) {
    const mere_membrane *membrane = &l->population->dynamics.membrane;
    const bool driven = l->given->neuron != MERE_LIF_FIRE_FIRST;
    const bool remembers = l->population->at.neuron_memory.plane;
    const ring memory = remembers ? lower_recall(l, &l->population->neuron_recall) : (ring){0};
    const mere_slice old = mere_lower_work(l->program, remembers ? l->layer->neurons : 0);
    mere_lower_copy(l->program, old, l->voltages);
    if (driven) {
        mere_lower_mix(l->program, l->current, 1, l->input, 1, l->current);
    }
    for (size_t i = 0; i < l->layer->neurons; i++) {
        l->values[2 * i] = mere_real_get(l->layer->target, membrane->keep, i);
        l->values[2 * i + 1] = driven ? membrane->gain : 0;
    }
    mere_lower_mix_each(l->program, l->voltages, l->voltages, driven ? l->current : l->voltages,
                        l->values);
    add_constant(l, l->voltages, driven ? membrane->offset : 0);
    lower_threshold(l);
    if (remembers) {
        mere_lower_mix(l->program, old, -membrane->record_old, old, 1, l->voltages);
        add_constant(l, old, -membrane->record_shift);
        record(l, memory, old);
    }
    if (l->given->features != MERE_VOLTAGES) {
        const bool counts = l->given->features == MERE_SPIKE_COUNTS;
        mere_lower_mix(l->program, l->feature, counts ? 1 : l->population->trace.keep[0],
                       l->feature, 1, l->spikes);
    }
}

void mere_population_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                           mere_slice out) {
    const size_t neurons = layer->neurons;
    lowering l = {program,
                  layer,
                  layer->options,
                  layer->packed,
                  mere_whole(neurons),
                  .values = mere_lower_doubles(program, 2 * neurons)};
    if (!l.values) {
        return;
    }
    for (size_t i = 0; i < neurons; i++) {
        l.values[i] = mere_start_voltage(layer, i);
    }
    l.voltages = mere_lower_state(program, "voltages", neurons, l.values);
    l.spikes = mere_lower_state(program, "spikes", neurons, NULL);
    l.feature = l.given->features == MERE_VOLTAGES
                    ? l.voltages
                    : mere_lower_state(program, "feature", neurons, NULL);
    l.input = mere_lower_work(program, neurons);
    l.current = mere_lower_work(program, neurons);
    mere_lower_load(program, l.input, "bias", mere_layer_matrix(layer, "bias").values);
    if (l.given->encoding == MERE_AS_CURRENT) {
        add_input(&l, l.input, in);
    }
    if (l.given->features == MERE_SPIKE_COUNTS) {
        mere_lower_call(program, "clear", 0, l.feature, l.count);
    }
    mere_lower_repeat(program, l.given->micro_steps, false);
    if (l.given->neuron == MERE_LIF_FIRE_FIRST) {
        lower_firing(&l);
        lower_current(&l, in);
        mere_lower_mix(program, l.current, 1, l.input, 1, l.current);
        mere_lower_mix(program, l.voltages, 1, l.voltages, 1, l.current);
    } else {
        lower_current(&l, in);
        lower_firing(&l);
    }
    mere_lower_end(program);
    mere_lower_copy(program, out, l.feature);
    free(l.values);
}
