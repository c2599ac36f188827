// The synapse models: how spikes are filtered on their way to becoming a current.
#include "base/random.h"
#include "layers/spiking/population.h"

// The share of a decaying value that a micro step takes away.
static double loss_of(const mere_spiking_options *given, double tau) {
    return -expm1(-1 / (tau * (double)given->micro_steps));
}

static void add_filter(const mere_spiking_options *given, double tau, double share,
                       mere_dynamics *dynamics) {
    mere_filters *filters = &dynamics->filters;
    const double loss = loss_of(given, tau);
    filters->keep[filters->count] = 1 - loss;
    filters->gain[filters->count++] = share * loss;
    dynamics->synapse_time += share * tau;
}

static mere_status simple(const mere_spec *spec, mere_dynamics *dynamics) {
    (void)spec;
    (void)dynamics;
    return MERE_OK;
}

static mere_status exponential(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    add_filter(given, given->synapse_tau, 1, dynamics);
    return MERE_OK;
}

static mere_status jump(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_status status = exponential(spec, dynamics);
    dynamics->filters.gain[0] = 1;
    return status;
}

static mere_status check_range(const mere_spiking_options *given) {
    if (given->synapse_tau_min > given->synapse_tau_max) {
        return mere_fail(MERE_EINVAL,
                         "spiking: \"synapse_tau_min\" (%g) is above \"synapse_tau_max\" (%g)",
                         given->synapse_tau_min, given->synapse_tau_max);
    }
    return MERE_OK;
}

// From the shortest time constant at 0 to the longest at 1, evenly in the logarithm.
static double tau_at(const mere_spiking_options *given, double position) {
    return given->synapse_tau_min * pow(given->synapse_tau_max / given->synapse_tau_min, position);
}

static mere_status heterogeneous(const mere_spec *spec, mere_dynamics *dynamics) {
    dynamics->synapse_time = tau_at(spec->options, 0.5);
    return check_range(spec->options);
}

static mere_status fractional(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    size_t length = 0;
    MERE_TRY(mere_memory_length(spec, "synapse_memory", given->synapse_memory, 1, &length));
    dynamics->synapse_memory =
        (mere_lag_weights){.order = given->synapse_order, .lags = length - 1};
    dynamics->synapse_gain =
        pow((double)given->micro_steps, -given->synapse_order) / given->synapse_tau;
    dynamics->synapse_time = given->synapse_tau;
    return mere_check_stable("synapse_tau", dynamics->synapse_gain,
                             mere_alternating_sum(dynamics->synapse_memory));
}

// The shares follow the spectrum of relaxation times of the Mittag-Leffler function.
static mere_status multi_exponential(const mere_spec *spec, mere_dynamics *dynamics) {
    const mere_spiking_options *given = spec->options;
    const double order = given->synapse_order;
    if (fabs(sin(M_PI * order)) < 1e-9) {
        return exponential(spec, dynamics);
    }
    const size_t count = given->synapse_filters;
    double taus[MERE_MOST_FILTERS];
    double shares[MERE_MOST_FILTERS];
    double total = 0;
    for (size_t m = 0; m < count; m++) {
        taus[m] = tau_at(given, (double)m / (double)mere_max(count - 1, 1));
        const double power = pow(given->synapse_tau / taus[m], order);
        const double along = power + cos(M_PI * order);
        shares[m] = taus[m] * power / (along * along + pow(sin(M_PI * order), 2));
        total += shares[m];
    }
    for (size_t m = 0; m < count; m++) {
        add_filter(given, taus[m], shares[m] / total, dynamics);
    }
    return check_range(given);
}

const char *const mere_synapse_names[] = {
    "simple", "exponential", "heterogeneous", "fractional", "multi_exponential", "jump", NULL};

const mere_spiking_part mere_synapse_table[] = {
    {MERE_READS(NULL), simple},
    {MERE_READS("synapse_tau"), exponential},
    {MERE_READS("synapse_tau_min", "synapse_tau_max"), heterogeneous},
    {MERE_READS("synapse_tau", "synapse_order", "synapse_memory"), fractional},
    {MERE_READS("synapse_tau", "synapse_order", "synapse_tau_min", "synapse_tau_max",
                "synapse_filters"),
     multi_exponential},
    {MERE_READS("synapse_tau"), jump},
    {0},
};

// ---- Heterogeneous synapses: a spike charges each of its connections, which then decay apart.

size_t mere_lay_out_charges(const mere_matrix *weights, uint32_t *first_places) {
    size_t places = 0;
    size_t longest = 0;
    const size_t rows = mere_round_up(weights->rows, MERE_TILE);
    for (size_t row = 0; row <= rows; row++) {
        if (row % MERE_TILE == 0) {
            places += longest * MERE_TILE;
            longest = 0;
        }
        if (first_places) {
            first_places[row] = (uint32_t)(places + row % MERE_TILE);
        }
        if (row < weights->rows) {
            longest = mere_max(longest, weights->starts[row + 1] - weights->starts[row]);
        }
    }
    return places;
}

void mere_draw_decays(const mere_layer *layer, double *keep, double *gain) {
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const uint64_t seed = mere_seed_for(layer->seed, "synapse_tau");
    for (size_t row = 0; row < weights->rows; row++) {
        for (size_t k = weights->starts[row]; k < weights->starts[row + 1]; k++) {
            const uint64_t bits = mere_seed_at(mere_seed_at(seed, row), weights->columns[k]);
            const double loss =
                loss_of(layer->options, tau_at(layer->options, mere_unit_from(bits)));
            keep[k] = 1 - loss;
            gain[k] = loss * weights->values[k];
        }
    }
}

static mere_status fill_charges(const mere_layer *layer, mere_population *population,
                                size_t part_rows, double *keep, double *gain) {
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    mere_lay_out_charges(weights, population->first_places);
    mere_draw_decays(layer, keep, gain);
    for (size_t row = 0; row < weights->rows; row++) {
        size_t place = population->first_places[row];
        for (size_t k = weights->starts[row]; k < weights->starts[row + 1]; k++) {
            mere_real_set(layer->target, population->charge_keep, place, keep[k]);
            place += MERE_TILE;
        }
    }
    mere_fanout_source source = {mere_matrix_view(weights), part_rows, population->first_places,
                                 NULL};
    source.matrix.values = gain;
    return mere_fanout_init(&population->fanout, layer->target, &source);
}

mere_status mere_pack_charges(const mere_layer *layer, mere_population *population,
                              size_t part_rows) {
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const size_t places = mere_lay_out_charges(weights, NULL);
    if (places > UINT32_MAX - MERE_TILE) {
        return mere_fail(MERE_EINVAL, "spiking: too many connections for heterogeneous synapses");
    }
    population->first_places = mere_alloc(population->at.stride + 1, sizeof(uint32_t));
    population->charge_keep = mere_alloc(places, mere_real_size(layer->target));
    const size_t count = mere_matrix_entries(weights);
    double *decays = mere_alloc(count, 2 * sizeof *decays);
    const mere_status status =
        population->first_places && population->charge_keep && decays
            ? fill_charges(layer, population, part_rows, decays, decays + count)
            : MERE_ENOMEM;
    free(decays);
    return status;
}
