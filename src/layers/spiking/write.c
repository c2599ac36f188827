// Writes a spiking population as C. Its weights are fixed there, so filters always follow them.
#include "layers/code/code.h"
#include "layers/spiking/population.h"

#include <inttypes.h>

// These three are chance.c once more, in a form that needs nothing of the library.
static const char random_source[] =
    "static uint64_t spike_seed(uint64_t seed, uint64_t index) {\n"
    "    uint64_t z = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);\n"
    "    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);\n"
    "    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);\n"
    "    return z ^ (z >> 31);\n"
    "}\n\n"
    "static double spike_unit(uint64_t seed, uint64_t draw) {\n"
    "    return (double)(spike_seed(seed, draw) >> 11) / 9007199254740992.0;\n"
    "}\n";

static const char wait_source[] =
    "static real spike_wait(uint64_t seed, double order, double range) {\n"
    "    if (spike_unit(seed, 0) < order * order) {\n"
    "        return 0;\n"
    "    }\n"
    "    const double power = 1 - 6 * order;\n"
    "    const double share = spike_unit(seed, 1);\n"
    "    const double logarithm =\n"
    "        power == 0 ? share * range : log1p(share * expm1(power * range)) / power;\n"
    "    return (real)(ceil(exp(logarithm)) - 1);\n"
    "}\n";

static const char poisson_source[] =
    "static real spike_count(uint64_t seed, double mean) {\n"
    "    if (mean <= 0) {\n"
    "        return 0;\n"
    "    }\n"
    "    double left = spike_unit(seed, 0);\n"
    "    if (!(mean < 500)) {\n"
    "        const double turn = 6.283185307179586 * spike_unit(seed, 1);\n"
    "        const double z = sqrt(-2 * log1p(-left)) * cos(turn);\n"
    "        return (real)floor(mean + z * sqrt(mean) + (z * z - 1) / 6 + 0.5);\n"
    "    }\n"
    "    double count = 0;\n"
    "    double chance = exp(-mean);\n"
    "    while (left >= chance && chance > 0) {\n"
    "        left -= chance;\n"
    "        chance *= mean / ++count;\n"
    "    }\n"
    "    return (real)count;\n"
    "}\n";

typedef struct {
    mere_code *code;
    const mere_layer *layer;
    const mere_spiking_options *given;
    const mere_population *population;
    double *values;  // room for one for each neuron
} writer;

// A name that is a prefix and a suffix, or a literal, as an argument for "%s".
#define JOINED(prefix, suffix) mere_phrase_of("%s_%s", prefix, suffix).text
#define LITERAL(w, value) mere_code_real((w)->code, value).text

static mere_phrase seed_of(uint64_t seed) {
    return mere_phrase_of("spike_seed(spike_seed(UINT64_C(0x%" PRIx64 "), tick), i)", seed);
}

// Sets `input` to the input's share of the current.
static void write_input(const writer *w) {
    const mere_layer *layer = w->layer;
    const bool poisson = w->given->encoding == MERE_AS_POISSON;
    mere_code_buffer(w->code, "scaled", layer->inputs);
    mere_code_buffer(w->code, "input", layer->neurons);
    mere_code_for(w->code, layer->inputs);
    if (poisson) {
        mere_code_helper(w->code, random_source);
        mere_code_helper(w->code, poisson_source);
        mere_code_add(w->code, "const double mean = (double)in[i] * %a / %zu;",
                      w->given->input_rate, w->given->micro_steps);
        mere_code_add(w->code, "scaled[i] = %s * spike_count(%s, mean);",
                      LITERAL(w, w->given->input_strength),
                      seed_of(w->population->input_seed).text);
    } else {
        mere_code_add(w->code, "scaled[i] = %s * in[i];", LITERAL(w, w->given->input_strength));
    }
    mere_code_end(w->code);
    const mere_code_term term = {"input_weights", mere_spec_held(layer->spec, "input_weights"),
                                 "scaled"};
    mere_code_affine(w->code, "input", &term, 1, "bias",
                     poisson ? NULL : mere_layer_matrix(layer, "bias").values);
}

static void write_modes(const writer *w, const char *name, const mere_recall *recall) {
    double table[3 * MERE_MOST_MODES];
    for (size_t m = 0; m < recall->modes; m++) {
        table[3 * m] = recall->mode[m].loss;
        table[3 * m + 1] = recall->mode[m].leaving;
        table[3 * m + 2] = recall->mode[m].weight;
    }
    mere_code_reals(w->code, JOINED(name, "tail"), table, 3 * recall->modes);
    mere_code_state(w->code, JOINED(name, "modes"), w->layer->neurons * recall->modes, NULL);
    const size_t rows = recall->lags + 1;
    mere_code_add(w->code,
                  "// the older lags, as exponentials: each has a loss, a last value and a weight\n"
                  "for (size_t m = 0; m < %zu; m++) {\n"
                  "const real *const tail = $%s_tail + 3 * m;\n"
                  "real *const mode = state->$%s_modes + i * %zu + m;\n"
                  "*mode += past[(now + %zu) %% %zu] - tail[1] * past[now] - tail[0] * *mode;\n"
                  "current[i] += tail[2] * *mode;\n"
                  "}",
                  recall->modes, name, name, recall->modes, rows - recall->direct - 1, rows);
}

// Within a loop over the neurons, adds the past to current[i]. The present belongs in past[now].
static void write_recall(const writer *w, const char *name, const mere_recall *recall) {
    const size_t rows = recall->lags + 1;
    mere_code_state(w->code, JOINED(name, "past"), w->layer->neurons * rows, NULL);
    mere_code_reals(w->code, JOINED(name, "lags"), recall->weights, recall->direct);
    mere_code_add(w->code,
                  "real *const past = state->$%s_past + i * %zu;\n"
                  "const size_t now = (size_t)(tick %% %zu);\n"
                  "for (size_t k = 0; k < %zu; k++) {\n"
                  "current[i] += $%s_lags[k] * past[(now + %zu - k) %% %zu];\n"
                  "}",
                  name, rows, rows, recall->direct, name, recall->lags, rows);
    if (recall->modes > 0) {
        write_modes(w, name, recall);
    }
}

static void write_filter(const writer *w) {
    const mere_dynamics *dynamics = &w->population->dynamics;
    const size_t count = dynamics->filters.count;
    mere_code_for(w->code, w->layer->neurons);
    if (count > 0) {
        mere_code_state(w->code, "filters", w->layer->neurons * count, NULL);
        mere_code_reals(w->code, "filter_keep", dynamics->filters.keep, count);
        mere_code_reals(w->code, "filter_gain", dynamics->filters.gain, count);
        mere_code_add(w->code,
                      "real sum = 0;\n"
                      "for (size_t m = 0; m < %zu; m++) {\n"
                      "real *const x = state->$filters + i * %zu + m;\n"
                      "*x = $filter_keep[m] * *x + $filter_gain[m] * current[i];\n"
                      "sum += *x;\n"
                      "}\n"
                      "current[i] = sum;",
                      count, count);
    } else {
        mere_code_add(w->code, "current[i] *= %s;", LITERAL(w, dynamics->synapse_gain));
        write_recall(w, "synapse", &w->population->synapse_recall);
        mere_code_add(w->code, "past[now] = current[i];");
    }
    mere_code_end(w->code);
}

static void write_charges(const writer *w, const mere_matrix *weights) {
    const size_t count = mere_matrix_entries(weights);
    double *keep = mere_alloc(count, 2 * sizeof *keep);
    size_t *sources = mere_alloc(count, sizeof *sources);
    if (keep && sources) {
        mere_draw_decays(w->layer, keep, keep + count);
        for (size_t k = 0; k < count; k++) {
            sources[k] = weights->columns[k];
        }
        mere_code_indices(w->code, "starts", weights->starts, weights->rows + 1);
        mere_code_indices(w->code, "sources", sources, count);
        mere_code_reals(w->code, "charge_keep", keep, count);
        mere_code_reals(w->code, "charge_gain", keep + count, count);
    } else {
        mere_code_fail(w->code, MERE_ENOMEM);
    }
    free(keep);
    free(sources);
    mere_code_state(w->code, "charges", count, NULL);
    mere_code_for(w->code, weights->rows);
    mere_code_add(w->code, "current[i] = 0;\n"
                           "for (size_t k = $starts[i]; k < $starts[i + 1]; k++) {\n"
                           "state->$charges[k] *= $charge_keep[k];\n"
                           "state->$charges[k] += $charge_gain[k] * state->$spikes[$sources[k]];\n"
                           "current[i] += state->$charges[k];\n"
                           "}");
    mere_code_end(w->code);
}

static void write_current(const writer *w) {
    const mere_layer *layer = w->layer;
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const bool poisson = w->given->encoding == MERE_AS_POISSON;
    if (poisson) {
        write_input(w);
    }
    mere_code_buffer(w->code, "current", layer->neurons);
    if (w->population->first_places && mere_matrix_entries(weights) > 0) {
        write_charges(w, weights);
    } else {
        mere_code_affine(w->code, "current",
                         &(mere_code_term){"weights", weights, "state->$spikes"}, 1, NULL, NULL);
    }
    if (poisson) {
        const double *bias = mere_layer_matrix(layer, "bias").values;
        const mere_phrase constant = mere_code_entry(w->code, "bias", bias, layer->neurons);
        mere_code_for(w->code, layer->neurons);
        mere_code_add(w->code,
                      "// input spikes pass through the synapses too\n"
                      "current[i] += input[i];\n"
                      "input[i] = %s;",
                      constant.text);
        mere_code_end(w->code);
    }
    if (w->population->at.after_weights.plane || w->population->at.before_weights.plane) {
        write_filter(w);
    }
}

static void write_wait(const writer *w) {
    const mere_dynamics *dynamics = &w->population->dynamics;
    mere_code_state(w->code, "waits", w->layer->neurons, NULL);
    mere_code_add(w->code, "if (state->$waits[i] > 0) {\nstate->$waits[i] -= 1;\nfired = 0;");
    if (dynamics->membrane.clamped) {
        mere_code_add(w->code, "next = %s;", LITERAL(w, dynamics->membrane.reset));
    }
    mere_code_add(w->code, "} else if (fired) {");
    if (dynamics->longest_wait > 0) {
        mere_code_helper(w->code, random_source);
        mere_code_helper(w->code, wait_source);
        mere_code_add(w->code, "state->$waits[i] = spike_wait(%s, %a, %a);",
                      seed_of(w->population->wait_seed).text, w->given->order,
                      log(dynamics->longest_wait));
    } else {
        mere_code_add(w->code, "state->$waits[i] = %s;", LITERAL(w, dynamics->membrane.wait));
    }
    mere_code_add(w->code, "}");
}

static void write_feature(const writer *w) {
    if (w->given->features == MERE_FILTERED_SPIKES) {
        mere_code_state(w->code, "traces", w->layer->neurons, NULL);
        mere_code_add(w->code, "state->$traces[i] = %s * state->$traces[i] + state->$spikes[i];",
                      LITERAL(w, w->population->trace.keep[0]));
    } else if (w->given->features == MERE_SPIKE_COUNTS) {
        mere_code_add(w->code, "out[i] = (micro > 0 ? out[i] : 0) + state->$spikes[i];");
    }
}

static void write_firing(const writer *w) {
    const mere_layer *layer = w->layer;
    const mere_planes *at = &w->population->at;
    const mere_membrane *membrane = &w->population->dynamics.membrane;
    for (size_t i = 0; i < layer->neurons; i++) {
        w->values[i] = mere_real_get(layer->target, membrane->keep, i);
    }
    const mere_phrase keep = mere_code_entry(w->code, "keep", w->values, layer->neurons);
    mere_code_for(w->code, layer->neurons);
    if (at->neuron_memory.plane) {
        write_recall(w, "neuron", &w->population->neuron_recall);
    }
    mere_code_add(w->code, "const real old = state->$voltages[i];\nreal next = %s * old;",
                  keep.text);
    if (w->given->neuron != MERE_LIF_FIRE_FIRST) {
        mere_code_add(w->code, "next += %s * (input[i] + current[i]) + %s;",
                      LITERAL(w, membrane->gain), LITERAL(w, membrane->offset));
    }
    mere_code_add(w->code, "int fired = next %s %s;",
                  mere_is_discrete(w->given) ? ">" : ">=", LITERAL(w, w->given->threshold));
    if (at->waits) {
        write_wait(w);
    }
    mere_code_add(w->code,
                  "state->$voltages[i] = fired ? %s : next;\n"
                  "state->$spikes[i] = (real)fired;",
                  LITERAL(w, membrane->reset));
    if (at->neuron_memory.plane) {
        mere_code_add(w->code, "past[now] = state->$voltages[i] - %s;",
                      membrane->record_old != 0 ? "old" : LITERAL(w, membrane->record_shift));
    }
    write_feature(w);
    mere_code_end(w->code);
}

static void write_micro_steps(const writer *w) {
    const mere_population *population = w->population;
    const size_t micro_steps = w->given->micro_steps;
    mere_code_add(w->code, "for (uint32_t micro = 0; micro < %zu; micro++) {", micro_steps);
    if (population->at.ring_rows > 0 || population->dynamics.longest_wait > 0 || population->bias) {
        mere_code_add(w->code, "const uint64_t tick = state->clock * %zu + micro;", micro_steps);
    }
    if (w->given->neuron == MERE_LIF_FIRE_FIRST) {
        write_firing(w);
        write_current(w);
        mere_code_for(w->code, w->layer->neurons);
        mere_code_add(w->code, "state->$voltages[i] += input[i] + current[i];");
        mere_code_end(w->code);
    } else {
        write_current(w);
        write_firing(w);
    }
    mere_code_add(w->code, "}");
}

void mere_population_write(const mere_layer *layer, mere_code *code) {
    const size_t neurons = layer->neurons;
    const writer w = {code, layer, layer->options, layer->packed,
                      mere_alloc(neurons, sizeof(double))};
    if (!w.values) {
        mere_code_fail(code, MERE_ENOMEM);
        return;
    }
    for (size_t i = 0; i < neurons; i++) {
        w.values[i] = mere_start_voltage(layer, i);
    }
    mere_code_state(code, "voltages", neurons, w.values);
    mere_code_state(code, "spikes", neurons, NULL);
    if (w.given->encoding == MERE_AS_CURRENT) {
        write_input(&w);
    }
    write_micro_steps(&w);
    if (w.given->features != MERE_SPIKE_COUNTS) {
        const bool voltages = w.given->features == MERE_VOLTAGES;
        mere_code_copy(code, "out", voltages ? "state->$voltages" : "state->$traces", neurons);
    }
    free(w.values);
}
