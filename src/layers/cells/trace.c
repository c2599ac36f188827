// Restates the general cell as a circuit: a node for each stage's activation, and one for its mix.
#include "layers/trace.h"
#include "layers/cells/cell.h"
#include "layers/keep.h"

const mere_neuron_ops mere_cell_neuron_ops = {.keep = mere_keep_neurons};

static bool is_traceable(const mere_cell *cell) {
    for (size_t k = 0; k < cell->stage_count; k++) {
        if (cell->stages[k].function == MERE_SOFTMAX) {
            return false;
        }
    }
    return cell->step == mere_cell_evaluate;
}

// A leak of 1 mixes nothing yet, but may once it is tuned.
static bool mixes(const mere_stage *stage) {
    return stage->blend.keep || stage->mix.share;
}

static void add_stage(const mere_layer *layer, mere_tracer *tracer, const mere_stage *stage,
                      const mere_signal *const *operands) {
    const uint32_t first = (uint32_t)tracer->circuit.node_count;
    for (size_t i = 0; i < layer->neurons; i++) {
        mere_trace_node(tracer, stage->function);
        for (size_t t = 0; t < stage->term_count; t++) {
            mere_trace_row(tracer, stage->matrices[t], i, operands[stage->operands[t]]);
        }
        if (stage->bias) {
            mere_trace_row(tracer, stage->bias, i, &MERE_ONE);
        }
    }
    const mere_mix *mix = &stage->mix;
    for (uint32_t i = 0; mixes(stage) && i < layer->neurons; i++) {
        const mere_signal before = operands[mix->before][i];
        mere_trace_node(tracer, MERE_IDENTITY);
        mere_trace_link(tracer, before, mix->keep);
        if (mix->leaky) {
            mere_trace_entry(tracer, mix->share, i, -1, before);
        }
        if (mix->share) {  // beside which the gain is 1
            mere_trace_entry(tracer, mix->share, i, 1, (mere_signal){first + i, 0});
        } else {
            mere_trace_link(tracer, (mere_signal){first + i, 0}, mix->gain);
        }
    }
}

static const mere_signal *name_nodes(mere_signal *signals, size_t count, size_t first,
                                     uint32_t lag) {
    for (size_t i = 0; i < count; i++) {
        signals[i] = (mere_signal){(uint32_t)(first + i), lag};
    }
    return signals;
}

void mere_cell_trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    const mere_cell *cell = layer->packed;
    const size_t neurons = layer->neurons;
    if (!is_traceable(cell)) {
        mere_trace_opaque(tracer, layer, wiring);
        return;
    }
    mere_signal *room = mere_trace_signals(tracer, MERE_OPERAND_COUNT * neurons);
    if (!room) {
        return;
    }
    // the state is read before it is made, so the nodes are named ahead
    const mere_signal *operands[MERE_OPERAND_COUNT] = {
        [MERE_FROM_INPUT] = wiring.in, [MERE_FROM_FEEDBACK] = tracer->feedback};
    size_t end = tracer->circuit.node_count;
    for (size_t k = 0; k < cell->stage_count; k++) {
        end += mixes(&cell->stages[k]) ? 2 * neurons : neurons;
        const size_t operand = MERE_FROM_STAGE + k;
        operands[operand] = name_nodes(room + operand * neurons, neurons, end - neurons, 0);
        if (k == 0) {
            operands[MERE_FROM_POTENTIAL] =
                name_nodes(room + MERE_FROM_POTENTIAL * neurons, neurons, end - neurons, 1);
        }
    }
    operands[MERE_FROM_STATE] = name_nodes(room, neurons, end - neurons, 1);
    name_nodes(wiring.out, neurons, end - neurons, 0);

    static const char *const tuned[] = {"weights", "input_weights", "feedback_weights", "bias"};
    for (size_t i = 0; i < MERE_LENGTH(tuned); i++) {
        mere_trace_tunable(tracer, layer->spec, tuned[i], false);
    }
    mere_trace_tunable(tracer, layer->spec, "leak", true);
    mere_trace_tunable(tracer, layer->spec, "step_size", true);
    for (size_t k = 0; k < cell->stage_count; k++) {
        add_stage(layer, tracer, &cell->stages[k], operands);
    }
    free(room);
}
