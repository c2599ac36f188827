// The spiking layer's options, and which of them go together.
#include "layers/spiking/spiking.h"
#include "layers/cells/cell.h"

#include "layers/keep.h"
#include "layers/spiking/population.h"
#include "layers/unlearned.h"

#include <string.h>

static mere_spec *default_weights(void) {
    return mere_erdos_renyi(.dale = true, .ei_ratio = 0.5);
}

static mere_spec *default_input_weights(void) {
    return mere_uniform(.scale = 1);
}

static mere_spec *default_bias(void) {
    return mere_uniform(.low = -0.3, .high = 0.6);
}

// Neurons that remember for different times tell the readout more, for no more spikes.
static mere_spec *default_leak(void) {
    return mere_uniform(.low = 0.02, .high = 0.6);
}

static const char *const encodings[] = {"current", "poisson", NULL};
static const char *const features[] = {"filtered_spikes", "voltages", "spike_counts", NULL};

#define REAL(name) MERE_OPTION(spiking, name, MERE_REAL)
#define POSITIVE(name) REAL(name), .min = 0, .max = INFINITY, .above_min = true
#define NOT_NEGATIVE(name) REAL(name), .min = 0, .max = INFINITY

static const mere_option options[] = {
    {MERE_OPTION(spiking, neurons, MERE_COUNT), .required = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the number of neurons"},
    {MERE_OPTION(spiking, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the input, which is only checked"},
    {MERE_OPTION(spiking, weights, MERE_WEIGHTS), .fallback_spec = default_weights,
     .help = "the recurrent weights, neurons x neurons"},
    {MERE_OPTION(spiking, input_weights, MERE_WEIGHTS), .fallback_spec = default_input_weights,
     .help = "the input weights, neurons x inputs"},
    {MERE_OPTION(spiking, bias, MERE_WEIGHTS), .fallback_spec = default_bias,
     .help = "each neuron's constant current"},
    {MERE_OPTION(spiking, initial_state, MERE_WEIGHTS), .optional = true,
     .help = "the voltages before the first step; if absent, reset, or rest for random_wait"},
    {REAL(input_strength), .fallback = 1, .help = "multiplies the input weights"},
    {MERE_OPTION(spiking, micro_steps, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e6,
     .help = "updates for each input row"},

    {MERE_OPTION(spiking, neuron, MERE_CHOICE), .choices = mere_neuron_names,
     .help = "the kind of leaky integrate-and-fire neuron"},
    {REAL(threshold), .fallback = 1, .help = "the voltage at which a neuron fires"},
    {REAL(reset), .help = "the voltage after a spike"},
    {REAL(rest), .help = "the voltage towards which a neuron leaks"},
    {NOT_NEGATIVE(refractory), .help = "the steps for which a neuron stays at reset after a spike"},
    {MERE_OPTION(spiking, leak, MERE_WEIGHTS), .fallback_spec = default_leak, .min = 0, .max = 1,
     .help = "the share of each discrete neuron's voltage that a micro step takes away"},
    {POSITIVE(tau), .fallback = 5, .help = "the membrane's time constant, in steps"},
    {POSITIVE(resistance), .optional = true,
     .help = "the steady voltage for a unit current; equal to tau if absent"},
    {POSITIVE(capacitance), .fallback = 1, .help = "a Caputo neuron's capacitance"},
    {NOT_NEGATIVE(conductance), .fallback = 0.2, .help = "a Caputo neuron's leak conductance"},
    {REAL(order), .fallback = 0.7, .min = 0, .max = 1,
     .help =
         "of a fractional neuron's derivative; for random_wait, the higher the shorter the waits"},
    {POSITIVE(memory), .fallback = 100,
     .help = "the steps that a fractional neuron remembers, up to 20000 micro steps"},
    {POSITIVE(longest_wait), .optional = true,
     .help = "of random_wait, in steps; if absent, 100 tau, or no wait at order 1"},

    {MERE_OPTION(spiking, synapse, MERE_CHOICE), .choices = mere_synapse_names,
     .help = "how spikes are filtered into a current"},
    {POSITIVE(synapse_tau), .fallback = 2, .help = "the synapses' time constant, in steps"},
    {POSITIVE(synapse_tau_min), .fallback = 1, .help = "the shortest of several time constants"},
    {POSITIVE(synapse_tau_max), .fallback = 20, .help = "the longest of several time constants"},
    {REAL(synapse_order), .fallback = 0.5, .min = MERE_LEAST_ORDER, .max = 1,
     .help = "of a fractional or multi-exponential synapse"},
    {POSITIVE(synapse_memory), .fallback = 10,
     .help = "the steps that a fractional synapse remembers, up to 20000 micro steps"},
    {MERE_OPTION(spiking, synapse_filters, MERE_COUNT), .fallback = 8, .min = 1,
     .max = MERE_MOST_FILTERS, .help = "the exponentials in a multi-exponential synapse"},

    {MERE_OPTION(spiking, encoding, MERE_CHOICE), .choices = encodings,
     .help = "whether the input is a current, or its positive part the rate of random spikes"},
    {POSITIVE(input_rate), .fallback = 2, .help = "Poisson spikes in a step, for an input of 1"},
    {MERE_OPTION(spiking, features, MERE_CHOICE), .choices = features, .fallback = MERE_VOLTAGES,
     .help = "what the layer puts out for each neuron"},
    {POSITIVE(feature_tau), .fallback = 3,
     .help = "the time constant of filtered spikes, in steps"},

    {MERE_OPTION(spiking, stdp, MERE_FLAG),
     .help = "let the weights, which must obey Dale's law, learn from spike timing"},
    {MERE_OPTION(spiking, stdp_epochs, MERE_COUNT), .fallback = 1, .min = 0, .max = 1e6,
     .help =
         "the passes over the inputs when the model is fitted; 0 leaves the weights as they are"},
    {NOT_NEGATIVE(stdp_rate), .fallback = 0.01, .help = "how fast excitatory weights learn"},
    {NOT_NEGATIVE(stdp_asymmetry), .fallback = 1, .help = "depression relative to potentiation"},
    {POSITIVE(stdp_tau_plus), .fallback = 17, .help = "the window of potentiation, in steps"},
    {POSITIVE(stdp_tau_minus), .fallback = 34, .help = "the window of depression, in steps"},
    {NOT_NEGATIVE(stdp_mu_plus), .fallback = 1,
     .help = "how potentiation depends on the weight: 0 is additive, 1 multiplicative"},
    {NOT_NEGATIVE(stdp_mu_minus), .fallback = 1, .help = "the same for depression"},
    {NOT_NEGATIVE(stdp_inhibitory_rate), .fallback = 0.001,
     .help = "how fast inhibitory weights learn"},
    {POSITIVE(stdp_inhibitory_tau), .fallback = 20, .help = "their window, in steps"},
    {NOT_NEGATIVE(stdp_target_rate), .fallback = 0.1,
     .help = "the spikes a step towards which inhibition steers each neuron"},
    {POSITIVE(stdp_max_weight), .fallback = 1, .help = "the limit on each weight's size"},

    {MERE_OPTION(spiking, modifiers, MERE_LAYERS), .optional = true,
     .help = "layers applied to the output in turn, which do not feed back"},
    {0},
};

static bool reads(const mere_spiking_part *part, const char *option) {
    const char *const *name = part->reads;
    while (*name && strcmp(*name, option) != 0) {
        name++;
    }
    return *name != NULL;
}

static mere_status check_read(const mere_spec *spec, const char *choice,
                              const mere_spiking_part *table, size_t chosen) {
    for (const mere_spiking_part *part = table; part->reads; part++) {
        for (const char *const *name = part->reads; *name; name++) {
            if (mere_spec_has(spec, *name) && !reads(&table[chosen], *name)) {
                const char *const *names = mere_find_option(spec->kind, choice)->choices;
                return mere_fail(MERE_EINVAL,
                                 "spiking: \"%s\" has no effect where \"%s\" is %s; it is for %s",
                                 *name, choice, names[chosen], names[part - table]);
            }
        }
    }
    return MERE_OK;
}

static mere_status check_needs(const mere_spec *spec, const char *prefix, bool met,
                               const char *need) {
    for (const mere_option *o = options; !met && o->name; o++) {
        if (strncmp(o->name, prefix, strlen(prefix)) == 0 && mere_spec_has(spec, o->name)) {
            return mere_fail(MERE_EINVAL, "spiking: \"%s\" has no effect without %s", o->name,
                             need);
        }
    }
    return MERE_OK;
}

static mere_status check(const mere_spec *spec) {
    const mere_spiking_options *given = spec->options;
    MERE_TRY(check_read(spec, "neuron", mere_neuron_table, given->neuron));
    MERE_TRY(check_read(spec, "synapse", mere_synapse_table, given->synapse));
    MERE_TRY(check_needs(spec, "input_rate", given->encoding == MERE_AS_POISSON,
                         "the poisson \"encoding\""));
    MERE_TRY(check_needs(spec, "feature_tau", given->features == MERE_FILTERED_SPIKES,
                         "filtered_spikes as \"features\""));
    MERE_TRY(check_needs(spec, "stdp_", given->stdp, "\"stdp\""));
    if (given->stdp && given->synapse == MERE_SYNAPSE_HETEROGENEOUS) {
        return mere_fail(MERE_EINVAL, "spiking: \"stdp\" does not go with heterogeneous synapses");
    }
    mere_dynamics dynamics;
    return mere_derive_dynamics(spec, &dynamics);
}

// Refitted weights do not obey Dale's law, so they can no longer learn.
static mere_status keep(const mere_layer *layer, const size_t *kept, size_t count) {
    for (const mere_option *o = options; o->name; o++) {
        if (strncmp(o->name, "stdp", strlen("stdp")) == 0) {
            MERE_TRY(mere_spec_unset(layer->spec, o->name));
        }
    }
    return mere_keep_neurons(layer, kept, count);
}

static void sent(const mere_layer *layer, const mere_memory *memory, double *values) {
    const mere_spiking_options *given = layer->options;
    const void *counts = mere_spiking_counts(layer, memory);
    for (size_t i = 0; i < layer->neurons; i++) {
        values[i] = mere_real_get(layer->target, counts, i) / (double)given->micro_steps;
    }
}

static double input_gain(const mere_layer *layer) {
    const mere_spiking_options *given = layer->options;
    return given->encoding == MERE_AS_CURRENT ? given->input_strength : 0;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_population_build(layer, builder));
    mere_drop_outgrown(layer);
    return MERE_OK;
}

static size_t epochs(const mere_layer *layer) {
    const mere_spiking_options *given = layer->options;
    return given->stdp ? given->stdp_epochs : 0;
}

static const mere_neuron_ops neuron_ops = {keep, sent, input_gain};

const mere_layer_ops mere_spiking_ops = {
    .kind = {MERE_KIND(spiking, MERE_FAMILY_LAYER, options), .check = check,
             .help = "a population of leaky integrate-and-fire neurons"},
    .width = mere_cell_width,
    .build = build,
    .pack = mere_population_pack,
    .release = mere_population_release,
    .rest = mere_population_rest,
    .forward = mere_population_forward,
    .lower = mere_population_lower,
    .adapt = mere_population_adapt,
    .epochs = epochs,
    .neuron_ops = &neuron_ops,
};
