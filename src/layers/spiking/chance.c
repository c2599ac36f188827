// The random parts of a run. They need no state, so a reset or a copy repeats them.
#include "base/random.h"
#include "layers/spiking/population.h"

static double unit(uint64_t seed, uint64_t draw) {
    return mere_unit_from(mere_seed_at(seed, draw));
}

// The next spike is allowed after one micro step with probability order^2. Otherwise the wait has
// a density proportional to wait^(-6 order), from one micro step up to the longest.
double mere_random_wait(const mere_layer *layer, uint64_t tick, size_t neuron) {
    const mere_population *population = layer->packed;
    const double order = ((const mere_spiking_options *)layer->options)->order;
    const uint64_t seed = mere_seed_at(mere_seed_at(population->wait_seed, tick), neuron);
    if (unit(seed, 0) < order * order) {
        return 0;
    }
    const double power = 1 - 6 * order;
    const double range = log(population->dynamics.longest_wait);
    const double share = unit(seed, 1);
    const double logarithm =
        power == 0 ? share * range : log1p(share * expm1(power * range)) / power;
    return ceil(exp(logarithm)) - 1;
}

// By inversion, or for a large mean by the normal limit with its first correction for skew.
double mere_poisson_count(const mere_layer *layer, uint64_t tick, size_t input, double value) {
    const mere_population *population = layer->packed;
    const mere_spiking_options *given = layer->options;
    const double mean = value * given->input_rate / (double)given->micro_steps;
    if (mean <= 0) {
        return 0;
    }
    const uint64_t seed = mere_seed_at(mere_seed_at(population->input_seed, tick), input);
    double left = unit(seed, 0);
    if (!(mean < 500)) {
        const double z = sqrt(-2 * log1p(-left)) * cos(2 * M_PI * unit(seed, 1));
        return floor(mean + z * sqrt(mean) + (z * z - 1) / 6 + 0.5);
    }
    double count = 0;
    double chance = exp(-mean);
    while (left >= chance && chance > 0) {
        left -= chance;
        chance *= mean / ++count;
    }
    return count;
}
