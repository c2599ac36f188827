#include "layers/trace.h"

#include <string.h>

// beyond this, the tape of a segment would be mostly lag
enum { MOST_LAG = 4096 };

// Returns the array with room for one more item, or as it was after a failure.
static void *grow(mere_tracer *tracer, void *items, size_t count, size_t size) {
    if (tracer->status != MERE_OK || (count & (count - 1))) {
        return items;  // the room doubles, so there is some unless count is 0 or a power of 2
    }
    void *larger = mere_alloc(mere_max(2 * count, 1), size);
    if (!larger) {
        tracer->status = MERE_ENOMEM;
        return items;
    }
    if (count > 0) {
        memcpy(larger, items, count * size);
    }
    free(items);
    return larger;
}

#define APPEND(tracer, items, count, item)                                                         \
    do {                                                                                           \
        (items) = grow(tracer, items, count, sizeof *(items));                                     \
        if ((tracer)->status == MERE_OK) {                                                         \
            (items)[(count)++] = (item);                                                           \
        }                                                                                          \
    } while (0)

mere_signal *mere_trace_signals(mere_tracer *tracer, size_t count) {
    mere_signal *signals = tracer->status == MERE_OK ? mere_alloc(count, sizeof *signals) : NULL;
    if (!signals) {
        tracer->status = MERE_ENOMEM;
    }
    return signals;
}

static mere_signal add_node(mere_tracer *tracer, mere_node node) {
    mere_circuit *circuit = &tracer->circuit;
    const mere_signal signal = {(uint32_t)circuit->node_count, 0};
    node.first = node.end = circuit->link_count;
    node.neural |= tracer->in_neurons;
    APPEND(tracer, circuit->nodes, circuit->node_count, node);
    return signal;
}

mere_signal mere_trace_node(mere_tracer *tracer, mere_activation function) {
    return add_node(tracer, (mere_node){.function = function});
}

// A signal from a node that is yet to be added is a recurrent one.
static bool is_neural(const mere_tracer *tracer, mere_signal signal) {
    return signal.node >= tracer->circuit.node_count || tracer->circuit.nodes[signal.node].neural;
}

static void add_link(mere_tracer *tracer, mere_link link) {
    mere_circuit *circuit = &tracer->circuit;
    APPEND(tracer, circuit->links, circuit->link_count, link);
    if (tracer->status == MERE_OK) {
        mere_node *node = &circuit->nodes[circuit->node_count - 1];
        node->end = circuit->link_count;
        node->neural |= is_neural(tracer, link.from);
        circuit->longest_lag = mere_max(circuit->longest_lag, link.from.lag);
    }
}

void mere_trace_link(mere_tracer *tracer, mere_signal from, double weight) {
    add_link(tracer, (mere_link){from, MERE_FIXED, 1, weight});
}

void mere_trace_tunable(mere_tracer *tracer, mere_spec *spec, const char *name, bool leak) {
    const mere_matrix *matrix = mere_spec_held(spec, name);
    if (matrix) {
        const mere_tunable tunable = {spec, name, matrix, tracer->parameter_count, leak};
        APPEND(tracer, tracer->tunables, tracer->tunable_count, tunable);
        tracer->parameter_count += mere_matrix_entries(matrix);
    }
}

void mere_trace_entry(mere_tracer *tracer, const mere_matrix *matrix, size_t entry, float factor,
                      mere_signal from) {
    const mere_tunable *tunable = NULL;
    for (size_t i = tracer->tunable_count; !tunable && i-- > 0;) {
        tunable = tracer->tunables[i].matrix == matrix ? &tracer->tunables[i] : NULL;
    }
    const uint32_t parameter = tunable ? (uint32_t)(tunable->first + entry) : MERE_FIXED;
    add_link(tracer, (mere_link){from, parameter, factor, factor * matrix->values[entry]});
}

void mere_trace_row(mere_tracer *tracer, const mere_matrix *matrix, size_t row,
                    const mere_signal *from) {
    for (size_t k = mere_row_start(matrix, row); k < mere_row_start(matrix, row + 1); k++) {
        mere_trace_entry(tracer, matrix, k, 1, from[mere_column_of(matrix, row, k)]);
    }
}

static mere_signal add_square(mere_tracer *tracer, mere_signal a, mere_signal b, double weight) {
    const mere_signal square =
        add_node(tracer, (mere_node){.function = MERE_IDENTITY, .squared = true});
    mere_trace_link(tracer, a, 0.5);
    mere_trace_link(tracer, b, weight);
    return square;
}

// a b = ((a + b) / 2)^2 - ((a - b) / 2)^2
mere_signal mere_trace_product(mere_tracer *tracer, mere_signal a, mere_signal b) {
    const mere_signal of_sum = add_square(tracer, a, b, 0.5);
    if (a.node == b.node && a.lag == b.lag) {
        return of_sum;
    }
    const mere_signal of_difference = add_square(tracer, a, b, -0.5);
    const mere_signal product = mere_trace_node(tracer, MERE_IDENTITY);
    mere_trace_link(tracer, of_sum, 1);
    mere_trace_link(tracer, of_difference, -1);
    return product;
}

void mere_trace_copy(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    (void)tracer;
    memcpy(wiring.out, wiring.in, layer->inputs * sizeof *wiring.in);
}

static bool any_neural(const mere_tracer *tracer, const mere_signal *signals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_neural(tracer, signals[i])) {
            return true;
        }
    }
    return false;
}

static void add_given(mere_tracer *tracer, mere_signal *signals, size_t count, bool neural) {
    for (size_t i = 0; signals && i < count; i++) {
        signals[i] = add_node(tracer, (mere_node){.given = true, .neural = neural});
    }
}

static void note(mere_tracer *tracer, const mere_layer *layer, bool opaque, bool fed_by_neurons) {
    if (tracer->layer_count > 0 && tracer->layers[tracer->layer_count - 1].layer == layer) {
        tracer->layer_count--;  // a slot has found that its layer is opaque after all
    }
    const mere_traced traced = {.layer = layer, .opaque = opaque, .fed_by_neurons = fed_by_neurons};
    APPEND(tracer, tracer->layers, tracer->layer_count, traced);
}

mere_signal mere_trace_timed(mere_tracer *tracer, const mere_layer *layer, size_t count,
                             mere_timetable *timetable) {
    const mere_signal first = {(uint32_t)tracer->circuit.node_count, 0};
    const mere_traced traced = {.layer = layer, .timed = count, .timetable = timetable};
    APPEND(tracer, tracer->layers, tracer->layer_count, traced);
    for (size_t i = 0; i < count; i++) {
        add_node(tracer, (mere_node){.given = true});
    }
    return first;
}

// Notes the layers of neurons inside an opaque one, and says whether there are any.
static bool note_inside(mere_tracer *tracer, const mere_layer *layer, bool fed_by_neurons) {
    bool found = false;
    for (size_t i = 0; i < layer->child_count; i++) {
        const mere_layer *child = layer->children[i];
        if (child->neurons > 0) {
            note(tracer, child, false, fed_by_neurons || found);
        }
        found |= note_inside(tracer, child, fed_by_neurons || found) || child->neurons > 0;
    }
    return found;
}

void mere_trace_opaque(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring) {
    const bool fed = any_neural(tracer, wiring.in, layer->inputs);
    note(tracer, layer, true, fed);
    const bool neural = note_inside(tracer, layer, fed) || fed || layer->neurons > 0;
    add_given(tracer, wiring.out, layer->outputs, neural);
    tracer->blocked |= neural;
}

static void trace_layer(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring) {
    if (!layer->ops->trace || (tracer->outline && layer->neurons > 0)) {
        mere_trace_opaque(tracer, layer, wiring);
        return;
    }
    if (layer->neurons > 0) {
        note(tracer, layer, false, any_neural(tracer, wiring.in, layer->inputs));
    }
    tracer->in_neurons = layer->neurons > 0;
    layer->ops->trace(layer, tracer, wiring);
    tracer->in_neurons = false;
}

void mere_trace_layer(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring) {
    if (tracer->status == MERE_OK) {
        trace_layer(tracer, layer, wiring);
    }
    if (tracer->status == MERE_OK && tracer->watch) {
        tracer->watch(tracer, layer, wiring);
    }
}

// Derivatives start from the nodes of one step, so a late copy of a neuron gets a node of its own.
static void settle_outputs(mere_tracer *tracer, size_t count) {
    mere_circuit *circuit = &tracer->circuit;
    for (size_t i = 0; tracer->status == MERE_OK && i < count; i++) {
        const mere_signal output = tracer->outputs[i];
        circuit->longest_lag = mere_max(circuit->longest_lag, output.lag);
        if (output.lag > 0 && is_neural(tracer, output)) {
            tracer->outputs[i] = mere_trace_node(tracer, MERE_IDENTITY);
            mere_trace_link(tracer, output, 1);
        }
    }
    tracer->blocked |= circuit->longest_lag > MOST_LAG;
}

mere_status mere_trace(const mere_layer *body, size_t feedback, bool outline, mere_tracer *tracer) {
    *tracer = (mere_tracer){.outline = outline};
    add_node(tracer, (mere_node){.given = true});
    mere_signal *inputs = mere_trace_signals(tracer, body->inputs);
    tracer->feedback = feedback ? mere_trace_signals(tracer, feedback) : NULL;
    tracer->outputs = mere_trace_signals(tracer, body->outputs);
    if (tracer->status == MERE_OK) {
        add_given(tracer, inputs, body->inputs, false);
        add_given(tracer, tracer->feedback, feedback, false);
        mere_trace_layer(tracer, body, (mere_wiring){inputs, inputs, tracer->outputs});
        settle_outputs(tracer, body->outputs);
    }
    free(inputs);
    return tracer->status;
}

void mere_tracer_release(mere_tracer *tracer) {
    free(tracer->circuit.nodes);
    free(tracer->circuit.links);
    free(tracer->feedback);
    free(tracer->outputs);
    free(tracer->tunables);
    free(tracer->layers);
    *tracer = (mere_tracer){0};
}
