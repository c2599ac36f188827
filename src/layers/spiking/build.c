// Builds a spiking population: lays out its state and packs its weights.
#include "layers/spiking/population.h"

#include "base/random.h"
#include "base/threads.h"
#include "layers/spiking/stdp.h"

#include <string.h>

static size_t take_planes(mere_planes *at, size_t count) {
    at->planes += count;
    return at->planes - count;
}

static mere_filter_place take_filter(mere_planes *at, size_t planes, const mere_recall *recall) {
    at->ring_rows += recall->rows;
    return (mere_filter_place){take_planes(at, planes + recall->modes),
                               at->ring_rows - recall->rows};
}

static mere_status prepare_recalls(const mere_spiking_options *given, mere_population *population) {
    const mere_dynamics *dynamics = &population->dynamics;
    if (dynamics->memory.lags > 0) {
        // what is recalled joins the current, which the gain then scales
        MERE_TRY(mere_recall_init(&population->neuron_recall, dynamics->memory,
                                  -1 / dynamics->membrane.gain, given->micro_steps));
    }
    if (given->synapse == MERE_SYNAPSE_FRACTIONAL) {
        mere_recall *recall = &population->synapse_recall;
        MERE_TRY(mere_recall_init(recall, dynamics->synapse_memory, -1, given->micro_steps));
        recall->weights[0] -= dynamics->synapse_gain;
        recall->direct = mere_max(recall->direct, 1);
    }
    return MERE_OK;
}

// Fills in all that needs no memory of its own.
static mere_status plan(const mere_layer *layer, mere_population *population) {
    const mere_spiking_options *given = layer->options;
    const mere_dynamics *dynamics = &population->dynamics;
    MERE_TRY(mere_derive_dynamics(layer->spec, &population->dynamics));
    MERE_TRY(prepare_recalls(given, population));
    mere_planes *at = &population->at;
    *at = (mere_planes){.stride = mere_round_up(given->neurons, MERE_TILE),
                        .planes = MERE_COUNT_PLANE + 1};
    if (dynamics->membrane.wait > 0 || dynamics->longest_wait > 0) {
        at->waits = take_planes(at, 1);
    }
    if (given->features == MERE_FILTERED_SPIKES) {
        const double keep = exp(-1 / (given->feature_tau * (double)given->micro_steps));
        population->trace = (mere_filters){1, {keep}, {1}};
        at->trace = take_planes(at, 1);
    }
    at->shown = given->features == MERE_SPIKE_COUNTS ? MERE_COUNT_PLANE : at->trace;
    if (population->neuron_recall.rows > 0) {
        at->neuron_memory = take_filter(at, 0, &population->neuron_recall);
    }
    const bool filtered = dynamics->filters.count > 0 || population->synapse_recall.rows > 0;
    if (filtered && (!given->stdp || given->encoding == MERE_AS_POISSON)) {
        at->after_weights = take_filter(at, dynamics->filters.count, &population->synapse_recall);
    }
    if (filtered && given->stdp) {
        at->before_weights = take_filter(at, dynamics->filters.count, &population->synapse_recall);
    }
    at->stdp_traces = given->stdp ? take_planes(at, MERE_STDP_TRACES) : 0;
    return MERE_OK;
}

// Where each connection has a state or learns, the held matrix says which connections there are.
static mere_status hold_connections(mere_layer *layer) {
    const mere_matrix *held = mere_spec_held(layer->spec, "weights");
    if (held->starts) {
        return MERE_OK;
    }
    size_t count = 0;
    for (size_t k = 0; k < held->rows * held->cols; k++) {
        count += held->values[k] != 0;
    }
    mere_matrix *sparse = mere_matrix_sparse(held->rows, held->cols, count);
    count = 0;
    for (size_t k = 0; sparse && k < held->rows * held->cols; k++) {
        if (held->values[k] != 0) {
            sparse->columns[count] = (uint32_t)(k % held->cols);
            sparse->values[count++] = held->values[k];
        }
        sparse->starts[k / held->cols + 1] = count;
    }
    return mere_spec_hold(layer->spec, "weights", sparse);
}

static mere_status draw(mere_layer *layer) {
    const mere_spiking_options *given = layer->options;
    MERE_TRY(mere_layer_draw(layer, "weights", given->neurons, given->neurons));
    MERE_TRY(mere_layer_draw(layer, "input_weights", given->neurons, layer->inputs));
    MERE_TRY(mere_layer_draw_vector(layer, "bias", given->neurons));
    if (mere_is_discrete(given)) {
        MERE_TRY(mere_layer_draw_vector(layer, "leak", given->neurons));
    }
    if (given->initial_state) {
        MERE_TRY(mere_layer_draw_vector(layer, "initial_state", given->neurons));
    }
    const bool by_connection = given->stdp || given->synapse == MERE_SYNAPSE_HETEROGENEOUS;
    return by_connection ? hold_connections(layer) : MERE_OK;
}

mere_status mere_population_build(mere_layer *layer, mere_builder *builder) {
    const mere_spiking_options *given = layer->options;
    mere_population population = {0};
    MERE_TRY(plan(layer, &population));
    const mere_planes *at = &population.at;
    builder->single_stream = true;
    layer->neurons = given->neurons;
    layer->needs = (mere_layout){.state = at->planes * at->stride,
                                 .history = mere_times(at->ring_rows, at->stride),
                                 .scratch = mere_population_scratch(layer, at->stride)};
    const double reals = (double)layer->needs.state + (double)layer->needs.history;
    MERE_TRY(mere_require_memory(reals * (double)mere_real_size(layer->target),
                                 "the state of a spiking layer"));
    MERE_TRY(draw(layer));
    if (given->synapse == MERE_SYNAPSE_HETEROGENEOUS) {
        layer->needs.state += mere_lay_out_charges(mere_spec_held(layer->spec, "weights"), NULL);
    }
    return MERE_OK;
}

static void *new_plane(const mere_layer *layer, const mere_population *population) {
    const size_t size = mere_real_size(layer->target);
    void *plane = mere_alloc_aligned(population->at.stride, size);
    return plane ? memset(plane, 0, population->at.stride * size) : NULL;
}

static mere_status pack_membrane(const mere_layer *layer, mere_population *population) {
    const mere_spiking_options *given = layer->options;
    mere_dynamics *dynamics = &population->dynamics;
    mere_membrane *membrane = &dynamics->membrane;
    if (!(membrane->keep = new_plane(layer, population))) {
        return MERE_ENOMEM;
    }
    const double *leak = mere_is_discrete(given) ? mere_layer_matrix(layer, "leak").values : NULL;
    double total_leak = 0;
    for (size_t i = 0; i < layer->neurons; i++) {
        mere_real_set(layer->target, membrane->keep, i, leak ? 1 - leak[i] : dynamics->keep);
        total_leak += leak ? leak[i] : 0;
    }
    if (leak) {
        dynamics->membrane_time = (double)layer->neurons / total_leak / (double)given->micro_steps;
        // to pass the threshold is to reach the next number
        membrane->threshold = layer->target.precision == MERE_F32
                                  ? nextafterf((float)given->threshold, INFINITY)
                                  : nextafter(given->threshold, INFINITY);
    }
    return MERE_OK;
}

static mere_status pack_input(const mere_layer *layer, mere_population *population) {
    const mere_spiking_options *given = layer->options;
    const double *bias = mere_layer_matrix(layer, "bias").values;
    if (given->encoding == MERE_AS_POISSON) {
        if (!(population->bias = new_plane(layer, population))) {
            return MERE_ENOMEM;
        }
        for (size_t i = 0; i < layer->neurons; i++) {
            mere_real_set(layer->target, population->bias, i, bias[i]);
        }
    }
    mere_matrix *scaled = mere_matrix_copy(mere_layer_matrix(layer, "input_weights"));
    if (!scaled) {
        return MERE_ENOMEM;
    }
    for (size_t k = 0; k < mere_matrix_entries(scaled); k++) {
        scaled->values[k] *= given->input_strength;
    }
    const mere_array view = mere_matrix_view(scaled);
    const mere_status status = mere_affine_new(layer->target, &view, 1,
                                               population->bias ? NULL : bias, &population->input);
    mere_matrix_free(scaled);
    return status;
}

// The work that a micro step does for each neuron.
static size_t neuron_work(const mere_population *population) {
    const mere_recall *neuron = &population->neuron_recall;
    const mere_recall *synapse = &population->synapse_recall;
    return 2 + 2 * (population->dynamics.filters.count + population->trace.count) + neuron->direct +
           synapse->direct + 3 * (neuron->modes + synapse->modes);
}

// Discounted, since the next layer has to fetch each part's output from the thread that made it.
static double shared_work(const mere_layer *layer, const mere_population *population,
                          size_t connections) {
    const double firing = 0.125;
    const double per_event = 4;  // an addition out of order, against a vector's multiply-add
    return 0.4 * (per_event * firing * (double)connections +
                  (double)(layer->neurons * neuron_work(population)));
}

// One part for each thread that could have enough to do. Every part looks up every spike, so more
// parts than threads would cost time. The results do not depend on the number.
static size_t choose_part_rows(const mere_layer *layer, const mere_population *population) {
    const size_t parts =
        mere_min((size_t)mere_workers_for(population->shared_work / 2), MERE_MOST_PARTS);
    return mere_round_up(mere_divide_up(layer->neurons, parts), MERE_WINDOW);
}

mere_status mere_population_pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_spiking_options *given = layer->options;
    mere_population *population = *packed = mere_alloc(1, sizeof *population);
    if (!population) {
        return MERE_ENOMEM;
    }
    MERE_TRY(plan(layer, population));
    MERE_TRY(pack_membrane(layer, population));
    MERE_TRY(pack_input(layer, population));
    population->wait_seed = mere_seed_for(layer->seed, "waits");
    population->input_seed = mere_seed_for(layer->seed, "input_spikes");

    // as if every neuron fired: a bound, since the true count depends on the data
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    const size_t connections = mere_matrix_entries(weights);
    *multiply_adds =
        population->input->multiply_adds * (population->bias ? given->micro_steps : 1) +
        given->micro_steps * (connections + layer->neurons * neuron_work(population));

    population->shared_work = shared_work(layer, population, connections);
    const size_t part_rows = choose_part_rows(layer, population);
    if (given->synapse == MERE_SYNAPSE_HETEROGENEOUS) {
        return mere_pack_charges(layer, population, part_rows);
    }
    if (given->stdp) {
        return mere_stdp_pack(layer, population, part_rows);
    }
    return mere_fanout_init(
        &population->fanout, layer->target,
        &(mere_fanout_source){.matrix = mere_matrix_view(weights), .part_rows = part_rows});
}

void mere_population_release(void *packed) {
    mere_population *population = packed;
    mere_fanout_release(&population->fanout);
    mere_affine_free(population->input);
    mere_stdp_free(population->stdp);
    free(population->dynamics.membrane.keep);
    free(population->bias);
    free(population->first_places);
    free(population->charge_keep);
    free(population);
}

double mere_start_voltage(const mere_layer *layer, size_t neuron) {
    const mere_spiking_options *given = layer->options;
    return given->initial_state ? mere_layer_matrix(layer, "initial_state").values[neuron]
                                : ((const mere_population *)layer->packed)->dynamics.start;
}

void mere_population_rest(const mere_layer *layer, void *state) {
    for (size_t i = 0; i < layer->neurons; i++) {
        mere_real_set(layer->target, state, i, mere_start_voltage(layer, i));
    }
}
