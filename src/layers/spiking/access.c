// Reads and changes a population's state from outside a run.
#include "layers/spiking/spiking.h"
#include "layers/spiking/stdp.h"

#include <string.h>

static void *plane_of(const mere_layer *layer, const mere_memory *memory, size_t index) {
    return mere_plane(layer, mere_layer_state(layer, memory).data, index);
}

const void *mere_spiking_flags(const mere_layer *layer, const mere_memory *memory) {
    return plane_of(layer, memory, MERE_FLAG_PLANE);
}

const void *mere_spiking_counts(const mere_layer *layer, const mere_memory *memory) {
    return plane_of(layer, memory, MERE_COUNT_PLANE);
}

double mere_spiking_total(const mere_layer *layer, const mere_memory *memory) {
    const void *counts = mere_spiking_counts(layer, memory);
    double total = 0;
    for (size_t i = 0; i < layer->neurons; i++) {
        total += mere_real_get(layer->target, counts, i);
    }
    return total;
}

bool mere_spiking_add_spike(const mere_layer *layer, const mere_memory *memory, size_t neuron) {
    const mere_population *population = layer->packed;
    const mere_membrane *membrane = &population->dynamics.membrane;
    const bool fires_first =
        ((const mere_spiking_options *)layer->options)->neuron == MERE_LIF_FIRE_FIRST;
    void *plane = plane_of(layer, memory, fires_first ? MERE_VOLTAGE_PLANE : MERE_FLAG_PLANE);
    const double now = mere_real_get(layer->target, plane, neuron);
    const double keep = mere_real_get(layer->target, membrane->keep, neuron);
    if (fires_first ? keep == 0 || keep * now >= membrane->threshold : now != 0) {
        return false;
    }
    mere_real_set(layer->target, plane, neuron,
                  fires_first ? (2 * fabs(membrane->threshold) + 1) / keep : 1);
    return true;
}

mere_time_scales mere_spiking_time_scales(const mere_layer *layer) {
    const mere_population *population = layer->packed;
    return (mere_time_scales){population->dynamics.membrane_time,
                              population->dynamics.synapse_time};
}

// ---- Carrying a state over to a smaller population

typedef struct {
    const mere_layer *to, *from;
    const mere_memory *to_memory, *from_memory;
    const size_t *groups;
    double *sizes, *values, *means;  // of each group, each old neuron and each group
} regrouping;

static void read_plane(const regrouping *r, const void *plane) {
    for (size_t i = 0; i < r->from->neurons; i++) {
        r->values[i] = mere_real_get(r->from->target, plane, i);
    }
}

static void average(const regrouping *r) {
    memset(r->means, 0, r->to->neurons * sizeof *r->means);
    for (size_t i = 0; i < r->from->neurons; i++) {
        if (r->groups[i] != SIZE_MAX) {
            r->means[r->groups[i]] += r->values[i] / r->sizes[r->groups[i]];
        }
    }
}

// Filtered spikes become the filtered current that they would have made through the old weights.
static void weigh(const regrouping *r, const void *plane) {
    const mere_matrix *weights = mere_spec_held(r->from->spec, "weights");
    for (size_t i = 0; i < weights->rows; i++) {
        for (size_t k = weights->starts[i]; k < weights->starts[i + 1]; k++) {
            r->values[i] +=
                weights->values[k] * mere_real_get(r->from->target, plane, weights->columns[k]);
        }
    }
}

// Carries planes `first` to `end`. Where `spikes` is not SIZE_MAX, the filter has moved from before
// the weights, where it began at that plane, to after them; `own` says if one was there already.
static void carry(const regrouping *r, void *to, void *from, size_t first, size_t end,
                  size_t spikes, bool own) {
    for (size_t p = first; p < end; p++) {
        memset(r->values, 0, r->from->neurons * sizeof *r->values);
        if (own) {
            read_plane(r, mere_plane(r->from, from, p));
        }
        if (spikes != SIZE_MAX) {
            weigh(r, mere_plane(r->from, from, spikes + p - first));
        }
        average(r);
        for (size_t g = 0; g < r->to->neurons; g++) {
            mere_real_set(r->to->target, mere_plane(r->to, to, p), g, r->means[g]);
        }
    }
}

// The synapses' planes come last, but for those of STDP, so the two layouts agree up to them.
static void carry_planes(const regrouping *r) {
    const mere_planes *to = &((const mere_population *)r->to->packed)->at;
    const mere_planes *from = &((const mere_population *)r->from->packed)->at;
    const bool moved = from->before_weights.plane && !to->before_weights.plane;
    const mere_filter_place same =
        moved ? to->after_weights : (mere_filter_place){to->planes, to->ring_rows};
    void *to_state = mere_layer_state(r->to, r->to_memory).data;
    void *from_state = mere_layer_state(r->from, r->from_memory).data;
    void *to_history = mere_layer_history(r->to, r->to_memory).data;
    void *from_history = mere_layer_history(r->from, r->from_memory).data;
    const bool own = from->after_weights.plane != 0;
    carry(r, to_state, from_state, 0, same.plane, SIZE_MAX, true);
    carry(r, to_history, from_history, 0, same.ring, SIZE_MAX, true);
    carry(r, to_state, from_state, same.plane, to->planes, from->before_weights.plane, own);
    carry(r, to_history, from_history, same.ring, to->ring_rows, from->before_weights.ring, own);
}

static size_t connections_to(const mere_layer *layer, size_t neuron) {
    const size_t *starts = mere_spec_held(layer->spec, "weights")->starts;
    return starts[neuron + 1] - starts[neuron];
}

static void carry_charges(const regrouping *r) {
    const mere_population *to = r->to->packed;
    const mere_population *from = r->from->packed;
    void *new_charges = plane_of(r->to, r->to_memory, to->at.planes);
    const void *old_charges = plane_of(r->from, r->from_memory, from->at.planes);
    bool unchanged = r->to->neurons == r->from->neurons;
    for (size_t i = 0; i < r->from->neurons; i++) {
        const size_t count = connections_to(r->from, i);
        unchanged = unchanged && r->groups[i] == i && connections_to(r->to, i) == count;
        r->values[i] = 0;
        for (size_t k = 0; k < count; k++) {
            r->values[i] +=
                mere_real_get(r->from->target, old_charges, from->first_places[i] + k * MERE_TILE);
        }
    }
    average(r);
    for (size_t g = 0; g < r->to->neurons; g++) {
        const size_t count = connections_to(r->to, g);
        for (size_t k = 0; k < count; k++) {
            const size_t place = to->first_places[g] + k * MERE_TILE;
            mere_real_set(r->to->target, new_charges, place,
                          unchanged ? mere_real_get(r->from->target, old_charges, place)
                                    : r->means[g] / (double)count);
        }
    }
}

mere_status mere_spiking_carry_state(const mere_layer *to, const mere_memory *to_memory,
                                     const mere_layer *from, const mere_memory *from_memory,
                                     const size_t *groups) {
    double *room = mere_alloc(2 * to->neurons + from->neurons, sizeof *room);
    if (!room) {
        return MERE_ENOMEM;
    }
    const regrouping r = {
        to, from, to_memory, from_memory, groups, room, room + 2 * to->neurons, room + to->neurons};
    for (size_t i = 0; i < from->neurons; i++) {
        if (groups[i] != SIZE_MAX) {
            r.sizes[groups[i]]++;
        }
    }
    carry_planes(&r);
    if (((const mere_population *)to->packed)->first_places) {
        carry_charges(&r);
    }
    free(room);
    return MERE_OK;
}
