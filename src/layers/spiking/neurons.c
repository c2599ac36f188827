// The neuron models. Each is V' = keep V + gain I + offset, less a sum over its past.
#include "layers/spiking/population.h"

#include <float.h>

// a float counts down exactly from here
static const double most_wait = 1e7;

static double micro_step(const mere_spiking_options *given) {
    return 1 / (double)given->micro_steps;
}

mere_status mere_memory_length(const mere_spec *spec, const char *name, double steps, size_t least,
                               size_t *length) {
    const mere_spiking_options *given = spec->options;
    const double whole = floor(steps * (double)given->micro_steps + 1e-9);
    if (whole < (double)least || (mere_spec_has(spec, name) && whole > MERE_MOST_LAGS)) {
        return mere_fail(MERE_EINVAL, "spiking: \"%s\" is %g micro steps, but must be %zu to %d",
                         name, whole, least, MERE_MOST_LAGS);
    }
    *length = (size_t)fmin(whole, MERE_MOST_LAGS);
    return MERE_OK;
}

mere_status mere_check_stable(const char *name, double loss, double limit) {
    if (loss < limit) {
        return MERE_OK;
    }
    return mere_fail(MERE_EINVAL,
                     "spiking: \"%s\" is too small for the length of a micro step, so the layer "
                     "would diverge: raise it or \"micro_steps\"",
                     name);
}

static mere_status discrete(const mere_spec *spec, mere_dynamics *dynamics) {
    (void)spec;
    dynamics->membrane.gain = 1;
    return MERE_OK;
}

static mere_status fire_first(const mere_spec *spec, mere_dynamics *dynamics) {
    (void)spec;
    dynamics->membrane.gain = 0;  // the current is added after the test
    return MERE_OK;
}

static mere_status biophysical(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    const double loss = micro_step(given) / given->tau;
    const double resistance = mere_spec_has(spec, "resistance") ? given->resistance : given->tau;
    dynamics->keep = 1 - loss;
    dynamics->membrane.gain = loss * resistance;
    dynamics->membrane.offset = loss * given->rest;
    return mere_check_stable("tau", loss, 2);
}

static mere_status random_wait(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    const bool stated = mere_spec_has(spec, "longest_wait");
    const double longest =
        (stated ? given->longest_wait : 100 * given->tau) * (double)given->micro_steps;
    dynamics->start = given->rest;
    dynamics->membrane.clamped = false;
    if (given->order < 1) {
        dynamics->longest_wait = longest > 1 ? longest : 2;
    } else if (stated) {
        dynamics->membrane.wait = fmax(ceil(longest - 1e-9) - 1, 0);
    }
    return biophysical(spec, dynamics);
}

// `unused` of the memory's micro steps are not lags.
static mere_status remember(const mere_spec *spec, size_t unused, mere_lag_weights *memory) {
    const mere_spiking_options *given = spec->options;
    if (given->order < MERE_LEAST_ORDER) {
        return mere_fail(MERE_EINVAL,
                         "spiking: a fractional neuron's \"order\" must be at least %g",
                         MERE_LEAST_ORDER);
    }
    MERE_TRY(mere_memory_length(spec, "memory", given->memory, 2, &memory->lags));
    memory->lags -= unused;
    memory->order = given->order;
    return MERE_OK;
}

// The memory is of V - rest, so that shifting all the voltages alike changes nothing else.
static mere_status grunwald(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    MERE_TRY(remember(spec, 1, &dynamics->memory));
    const double gain = pow(micro_step(given), given->order);
    dynamics->keep = -gain / given->tau;
    dynamics->membrane.gain = gain;
    dynamics->membrane.offset = given->rest * (1 - dynamics->keep);
    dynamics->start = dynamics->membrane.record_shift = given->rest;
    return mere_check_stable("tau", gain / given->tau, mere_alternating_sum(dynamics->memory));
}

// The memory is of the changes in V, resets included.
static mere_status caputo(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    dynamics->memory.scheme = MERE_L1_WEIGHTS;
    MERE_TRY(remember(spec, 2, &dynamics->memory));
    const double gain =
        pow(micro_step(given), given->order) * tgamma(2 - given->order) / given->capacitance;
    const double loss = gain * given->conductance;
    dynamics->keep = 1 - loss;
    dynamics->membrane.gain = gain;
    dynamics->membrane.offset = loss * given->rest;
    dynamics->membrane.record_old = 1;
    dynamics->membrane_time = given->capacitance / fmax(given->conductance, DBL_MIN);
    return mere_check_stable("capacitance", loss, 2 * mere_alternating_sum(dynamics->memory));
}

const char *const mere_neuron_names[] = {"discrete",    "biophysical", "grunwald", "caputo",
                                         "random_wait", "fire_first",  NULL};

const mere_spiking_part mere_neuron_table[] = {
    {MERE_READS("leak", "refractory", "initial_state"), discrete},
    {MERE_READS("tau", "rest", "resistance", "refractory", "initial_state"), biophysical},
    {MERE_READS("tau", "rest", "order", "memory", "refractory"), grunwald},
    {MERE_READS("capacitance", "conductance", "rest", "order", "memory", "refractory",
                "initial_state"),
     caputo},
    {MERE_READS("tau", "rest", "resistance", "order", "longest_wait", "initial_state"),
     random_wait},
    {MERE_READS("leak", "refractory", "initial_state"), fire_first},
    {0},
};

mere_status mere_derive_dynamics(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    *dynamics = (mere_dynamics){
        .membrane = {.threshold = given->threshold,
                     .reset = given->reset,
                     .wait = floor(given->refractory * (double)given->micro_steps + 0.5 + 1e-9),
                     .clamped = true},
        .start = given->reset,
        .membrane_time = given->tau,
    };
    MERE_TRY(mere_neuron_table[given->neuron].derive(spec, dynamics));
    if (fmax(dynamics->membrane.wait, dynamics->longest_wait) > most_wait) {
        return mere_fail(MERE_EINVAL, "spiking: \"%s\" must come to at most %g micro steps",
                         dynamics->membrane.clamped ? "refractory" : "longest_wait", most_wait);
    }
    return mere_synapse_table[given->synapse].derive(spec, dynamics);
}
