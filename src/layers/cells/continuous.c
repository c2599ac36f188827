// The continuous-time echo state network (Lukoševičius 2012), by fixed Runge-Kutta steps.
#include "kernels/axpy.h"
#include "layers/cells/cell.h"
#include "layers/runge_kutta.h"

#include <string.h>

static const mere_option options[] = {
    MERE_CELL_OPTIONS(continuous_esn),
    {MERE_OPTION(continuous_esn, leak, MERE_WEIGHTS), .fallback_spec = mere_default_one, .min = 0,
     .max = 1, .above_min = true, .help = "each neuron's speed: one over its time constant"},
    MERE_SOLVER_OPTIONS(continuous_esn),
    {0},
};

enum { SLOPE, PROBE, START, WORK_ROWS };

static mere_status build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_cell_build(layer, builder, WORK_ROWS));
    return mere_layer_draw_vector(layer, "leak", layer->neurons);
}

static void integrate(const mere_layer *layer, const mere_memory *memory, const void **operands,
                      void *out) {
    const mere_continuous_esn_options *given = layer->options;
    const mere_axpy_kernels *kernels = mere_axpy_for(layer->target);
    const mere_tableau *method = &mere_tableaus[given->method];
    const size_t substeps = mere_substeps(given->substeps, given->dt);
    const size_t count = layer->neurons * memory->lanes;
    const double h = given->dt / (double)substeps;
    void *slope = mere_cell_work(layer, memory, SLOPE);
    void *probe = mere_cell_work(layer, memory, PROBE);
    const void *start = operands[MERE_FROM_STATE];
    for (size_t substep = 0; substep < substeps; substep++) {
        if (substep > 0) {
            start =
                memcpy(mere_cell_work(layer, memory, START), out, layer->neurons * memory->feature);
        }
        for (size_t s = 0; s < method->slopes; s++) {
            operands[MERE_FROM_STATE] = s == 0 ? start : probe;
            mere_cell_evaluate(layer, memory, operands, slope);
            kernels->add(out, s == 0 ? start : out, h * method->weight[s], slope, count);
            if (s + 1 < method->slopes) {
                kernels->add(probe, start, h * method->reach[s], slope, count);
            }
        }
    }
}

static void lower_step(const mere_layer *layer, mere_program *program, mere_slice *operands,
                       mere_slice out) {
    const mere_continuous_esn_options *given = layer->options;
    const mere_tableau *method = &mere_tableaus[given->method];
    const double h = given->dt / (double)mere_substeps(given->substeps, given->dt);
    const mere_slice start = operands[MERE_FROM_STATE];
    const mere_slice slope = mere_lower_work(program, out.count);
    const mere_slice probe = mere_lower_work(program, out.count);
    mere_lower_repeat(program, mere_substeps(given->substeps, given->dt), false);
    for (size_t s = 0; s < method->slopes; s++) {
        operands[MERE_FROM_STATE] = s == 0 ? start : probe;
        mere_cell_lower_stages(layer, program, operands, slope);
        mere_lower_mix(program, out, 1, s == 0 ? start : out, h * method->weight[s], slope);
        if (s + 1 < method->slopes) {
            mere_lower_mix(program, probe, 1, start, h * method->reach[s], slope);
        }
    }
    mere_lower_copy(program, start, out);
    mere_lower_end(program);
}

// The one stage is the slope.
static void list_stages(const mere_layer *layer, mere_cell *cell) {
    mere_stage *slope = mere_cell_add_drive(cell, layer, cell->given.activation);
    slope->mix = mere_leaky_mix(layer, MERE_FROM_STATE);
    slope->mix.keep = 0;
    cell->step = integrate;
    cell->lower_step = lower_step;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_continuous_esn_options *given = layer->options;
    MERE_TRY(mere_cell_pack(layer, list_stages, packed, multiply_adds));
    const size_t slopes = mere_tableaus[given->method].slopes;
    const size_t substep = slopes * *multiply_adds + (2 * slopes - 1) * layer->neurons;
    *multiply_adds = mere_times(substep, mere_substeps(given->substeps, given->dt));
    return MERE_OK;
}

const mere_layer_ops mere_continuous_esn_ops = {
    .kind = {MERE_KIND(continuous_esn, MERE_FAMILY_LAYER, options), .check = mere_cell_check,
             .help = "continuous-time network: dx/dt = leak (f(W x + Win u + bias) - x)"},
    .build = build,
    .pack = pack,
    MERE_CELL_SLOTS,
};
