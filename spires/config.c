// Translates a Spires configuration into a mere description, which does most of the checking.
#include "reservoir.h"

#include <limits.h>
#include <math.h>

enum { MOST_PARAMS = 10, MOST_LAGS = 20000, USUAL_LAGS = 2000 };

// A Spires type: mere's name for it, and the option that each parameter sets.
typedef struct {
    const char *choice;
    size_t count;
    const char *options[MOST_PARAMS];  // NULL for a parameter that is unused, or needs translating
    double defaults[MOST_PARAMS];
} translation;

static const translation neurons[] = {
    {"discrete", 4, {"reset", "threshold", "leak", "bias"}, {0}},
    {"biophysical", 4, {"reset", "threshold", "tau", "bias"}, {0}},
    {"caputo",
     9,
     {"capacitance", "conductance", "rest", "threshold", "reset", NULL, "order", "refractory"},
     {0}},
    {"grunwald",
     8,
     {"threshold", "reset", "rest", "tau", "order", NULL, "bias", "refractory"},
     {0}},
    {"random_wait", 7, {"threshold", "reset", "rest", NULL, NULL, NULL, "bias"}, {0}},
};

static const translation synapses[] = {
    {"simple", 0, {NULL}, {0}},
    {"exponential", 1, {"synapse_tau"}, {1}},
    {"heterogeneous", 2, {"synapse_tau_min", "synapse_tau_max"}, {1, 1}},
    {"fractional", 3, {"synapse_order", "synapse_tau"}, {1, 1, 10}},
    {"multi_exponential",
     5,
     {NULL, "synapse_tau", "synapse_tau_min", "synapse_tau_max"},
     {0.5, 1, 1, 20, 8}},
};

static const translation stdp = {NULL,
                                 10,
                                 {"stdp_tau_plus", "stdp_tau_minus", "stdp_rate", "stdp_asymmetry",
                                  "stdp_mu_plus", "stdp_mu_minus", "stdp_inhibitory_tau",
                                  "stdp_inhibitory_rate", "stdp_target_rate", "stdp_max_weight"},
                                 {0}};

static spires_status set(mere_spec *layer, const char *option, double value) {
    return spires_status_of(mere_spec_set_real(layer, option, value));
}

static spires_status set_all(mere_spec *layer, const translation *type, const double *params) {
    for (size_t i = 0; i < type->count; i++) {
        TRY(type->options[i] ? set(layer, type->options[i], params[i]) : SPIRES_OK);
    }
    return SPIRES_OK;
}

static spires_status set_memory(mere_spec *layer, const char *option, double t_mem, double usual) {
    const mere_spiking_options *given = mere_spec_options(layer);
    const double lags = t_mem > 0 ? t_mem * (double)given->micro_steps : usual;
    if (lags > INT_MAX) {
        return refuse("a T_mem of %g is too long", t_mem);
    }
    return set(layer, option, fmin(fmax(lags, 1), MOST_LAGS) / (double)given->micro_steps);
}

static spires_status set_neuron(mere_spec *layer, spires_neuron_type type, const double *params) {
    TRY(spires_status_of(mere_spec_set_text(layer, "neuron", neurons[type].choice)));
    TRY(set_all(layer, &neurons[type], params));
    switch (type) {
    case SPIRES_NEURON_LIF_BIO:
        return set(layer, "resistance", 1);
    case SPIRES_NEURON_FLIF_CAPUTO:
        TRY(set(layer, "bias", 0));
        return set_memory(layer, "memory", params[8], MOST_LAGS);
    case SPIRES_NEURON_FLIF_GL:
        return set_memory(layer, "memory", params[5], USUAL_LAGS);
    case SPIRES_NEURON_FLIF_DIFFUSIVE:
        TRY(set(layer, "resistance", 1));
        TRY(set(layer, "tau", params[3] > 0 ? params[3] : 1));
        TRY(set(layer, "order", fmin(fmax(params[4], 0), 1)));
        return params[5] > 0 ? set(layer, "longest_wait", params[5]) : SPIRES_OK;
    default:
        return SPIRES_OK;
    }
}

static spires_status set_synapse(mere_spec *layer, spires_synapse_type type, const double *params) {
    params = params ? params : synapses[type].defaults;
    TRY(spires_status_of(mere_spec_set_text(layer, "synapse", synapses[type].choice)));
    TRY(set_all(layer, &synapses[type], params));
    if (type == SPIRES_SYNAPSE_FRACTIONAL) {
        return set_memory(layer, "synapse_memory", params[2], USUAL_LAGS);
    }
    if (type == SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP) {
        // any whole order means a single filter
        TRY(set(layer, "synapse_order", fabs(sin(M_PI * params[0])) < 1e-9 ? 1 : params[0]));
        const size_t filters = (size_t)fmin(fmax(round(params[4]), 1), INT_MAX);
        return spires_status_of(mere_spec_set_count(layer, "synapse_filters", filters));
    }
    return SPIRES_OK;
}

static spires_status set_plasticity(mere_spec *layer, const spires_reservoir_config *config) {
    if (config->ei_mode != SPIRES_EI_PER_NEURON ||
        config->synapse_type == SPIRES_SYNAPSE_PSC_HETEROGENEOUS) {
        return refuse("STDP needs SPIRES_EI_PER_NEURON, and synapses that are not heterogeneous");
    }
    if (config->plasticity_params[9] <= 0) {
        return SPIRES_OK;  // such a w_max turns learning off
    }
    TRY(spires_status_of(mere_spec_set_flag(layer, "stdp", true)));
    return set_all(layer, &stdp, config->plasticity_params);
}

static mere_spec *topology(const spires_reservoir_config *config) {
#define GRAPH(kind, ...)                                                                           \
    kind(.radius = config->spectral_radius, .density = config->connectivity,                       \
         .ei_ratio = config->ei_ratio, .dale = config->ei_mode == SPIRES_EI_PER_NEURON,            \
         .allow_acyclic = true, __VA_ARGS__)
    switch (config->connectivity_type) {
    case SPIRES_CONN_SMALL_WORLD:
        return config->num_neurons < 3 ? mere_constant(0)
                                       : GRAPH(mere_small_world, .rewiring = 0.1, .one_way = true);
    case SPIRES_CONN_SCALE_FREE:
        return GRAPH(mere_scale_free, .inhibition = 1);
    default:
        return GRAPH(mere_erdos_renyi, .ring = false);
    }
}

static spires_status describe(const spires_reservoir_config *config, mere_spec **layer) {
    const double micro_steps = round(1 / config->dt);
    if (!(micro_steps >= 1 && micro_steps <= INT_MAX &&
          fabs(micro_steps * config->dt - 1) < 1e-6)) {
        return refuse("dt is %g, but 1 / dt must be a whole number, 1 or more", config->dt);
    }
    *layer = mere_spiking(config->num_neurons, .weights = topology(config),
                          .input_weights =
                              mere_sparse(.density = 1, .scale = 1, .ei_ratio = config->ei_ratio),
                          .input_strength = config->input_strength,
                          .micro_steps = (size_t)micro_steps, .features = MERE_VOLTAGES);
    TRY(spires_status_of(mere_spec_check(*layer)));
    TRY(set_neuron(*layer, config->neuron_type, config->neuron_params));
    TRY(set_synapse(*layer, config->synapse_type, config->synapse_params));
    return config->plasticity_type == SPIRES_PLASTICITY_STDP ? set_plasticity(*layer, config)
                                                             : SPIRES_OK;
}

// mere's seeds have 63 bits. The last one scrambles the others, so that it still counts.
static size_t narrowed(uint64_t seed) {
    return (size_t)((seed >> 63 ? seed ^ 0x9e3779b97f4a7c15U : seed) & (SIZE_MAX >> 1));
}

static spires_status check_types(const spires_reservoir_config *config) {
    const struct {
        const char *name;
        unsigned value, last;
    } fields[] = {
        {"connectivity_type", config->connectivity_type, SPIRES_CONN_SCALE_FREE},
        {"neuron_type", config->neuron_type, SPIRES_NEURON_FLIF_DIFFUSIVE},
        {"synapse_type", config->synapse_type, SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP},
        {"synapse_backend", config->synapse_backend, SPIRES_SYNAPSE_DENSE},
        {"ei_mode", config->ei_mode, SPIRES_EI_PER_NEURON},
        {"plasticity_type", config->plasticity_type, SPIRES_PLASTICITY_STDP},
    };
    for (size_t f = 0; f < sizeof fields / sizeof *fields; f++) {
        if (fields[f].value > fields[f].last) {
            return refuse("%s is %d, which is not known", fields[f].name, (int)fields[f].value);
        }
    }
    return SPIRES_OK;
}

static spires_status check_params(const char *name, const translation *type, const double *params,
                                  size_t count) {
    if (!params || count < type->count) {
        return refuse("%s must hold %zu values", name, type->count);
    }
    return spires_check_finite(name, params, 1, type->count);
}

spires_status spires_reservoir_create_sized(const spires_reservoir_config *config,
                                            size_t neuron_param_count, size_t synapse_param_count,
                                            size_t plasticity_param_count,
                                            spires_reservoir **reservoir) {
    TRY(require(reservoir));
    *reservoir = NULL;
    TRY(config ? check_types(config) : refuse("the configuration is NULL"));
    TRY(check_params("neuron_params", &neurons[config->neuron_type], config->neuron_params,
                     neuron_param_count));
    if (config->synapse_params) {
        TRY(check_params("synapse_params", &synapses[config->synapse_type], config->synapse_params,
                         synapse_param_count));
    }
    if (config->plasticity_type == SPIRES_PLASTICITY_STDP) {
        TRY(check_params("plasticity_params", &stdp, config->plasticity_params,
                         plasticity_param_count));
    }
    if (config->num_neurons > SIZE_MAX / sizeof(double)) {
        spires_set_error("no memory can hold %zu neurons", config->num_neurons);
        return SPIRES_ERR_ALLOC;
    }
    mere_spec *layer = NULL;
    const spires_status status = describe(config, &layer);
    if (status != SPIRES_OK) {
        mere_spec_free(layer);
        return status;
    }
    mere_spec *readout = mere_ridge(.intercept = false, .weights = mere_uniform(.scale = 1));
    mere_model *model = NULL;
    TRY(spires_status_of(
        mere_model_new(mere_network(.layers = mere_list(layer, readout),
                                    .inputs = config->num_inputs, .outputs = config->num_outputs,
                                    .seed = narrowed(config->seed), .standardise = false),
                       &model)));
    return spires_wrap(model, config->use_washout ? config->washout : 0, reservoir);
}

spires_status spires_reservoir_create(const spires_reservoir_config *config,
                                      spires_reservoir **reservoir) {
    return spires_reservoir_create_sized(config, MOST_PARAMS, MOST_PARAMS, MOST_PARAMS, reservoir);
}
